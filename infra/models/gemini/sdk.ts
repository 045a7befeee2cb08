// The SDK's web build speaks the same protocol as its Node build, and reads no environment variables.
import { GoogleGenAI } from "@google/genai/web";
import type { Endpoint } from "../port.ts";
import type { Wire } from "../wire.ts";

export const GEMINI = "https://generativelanguage.googleapis.com";

export function sdk({ key }: Endpoint, { baseUrl, fetch }: Wire): GoogleGenAI {
  return new GoogleGenAI({ apiKey: key, vertexai: false, httpOptions: { baseUrl, fetch } });
}
