// The SDK's web build speaks the same protocol as its Node build, and reads no environment variables.
import { GoogleGenAI } from "@google/genai/web";
import type { Endpoint, ModelClient } from "../port.ts";
import { streamingClient } from "../streaming-client.ts";
import { diagnose } from "./errors.ts";
import { render } from "./request.ts";
import { read } from "./stream.ts";

export function geminiClient(endpoint: Endpoint): ModelClient {
  return streamingClient(endpoint, {
    baseUrl: "https://generativelanguage.googleapis.com",
    capabilities: {
      streaming: true,
      thinking: true,
      parallelTools: true,
      structuredOutput: true,
      structuredOutputWithTools: false,
      temperature: true,
    },
    legalId: /./,
    diagnose,

    async exchange(prompt, { baseUrl, fetch }, draft) {
      const sdk = new GoogleGenAI({ apiKey: endpoint.key, vertexai: false, httpOptions: { baseUrl, fetch } });
      return read(await sdk.models.generateContentStream(render(prompt)), draft);
    },
  });
}
