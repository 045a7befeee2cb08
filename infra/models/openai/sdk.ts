import OpenAI from "openai";
import type { Endpoint } from "../port.ts";
import { A_DAY } from "../streaming-client.ts";
import type { Wire } from "../wire.ts";

export const OPENAI = "https://api.openai.com/v1";

export function serverAt({ baseUrl }: Endpoint): "openai" | "compatible" {
  return (baseUrl || OPENAI).startsWith(OPENAI) ? "openai" : "compatible";
}

export class Sdk extends OpenAI {
  constructor({ key }: Endpoint, wire: Wire) {
    super({
      // The SDK insists on a key. This one is never sent.
      apiKey: key || "none",
      adminAPIKey: null,
      organization: null,
      project: null,
      webhookSecret: null,
      baseURL: wire.baseUrl,
      fetch: wire.fetch,
      maxRetries: 0,
      timeout: A_DAY,
      logLevel: "off",
    });

    // Set afterwards, to replace those that the SDK takes from OPENAI_CUSTOM_HEADERS.
    this._options.defaultHeaders = key ? {} : { Authorization: null };
  }
}
