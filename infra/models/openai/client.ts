import OpenAI from "openai";
import type { Endpoint, ModelClient } from "../port.ts";
import { A_DAY, streamingClient } from "../streaming-client.ts";
import type { Wire } from "../wire.ts";
import { diagnose } from "./errors.ts";
import { render } from "./request.ts";
import { read } from "./stream.ts";

const OPENAI = "https://api.openai.com/v1";

/** OpenAI, or any server that speaks its chat completions, such as Ollama and llama.cpp. */
export function openaiClient(endpoint: Endpoint): ModelClient {
  const server = (endpoint.baseUrl || OPENAI).startsWith(OPENAI) ? "openai" : "compatible";

  return streamingClient(endpoint, {
    baseUrl: OPENAI,
    capabilities: {
      streaming: true,
      thinking: true,
      parallelTools: true,
      structuredOutput: true,
      // A local server holds every token to the schema, which leaves the model no way to call a tool.
      structuredOutputWithTools: server === "openai",
      temperature: true,
    },
    legalId: /^[\w.:-]{1,40}$/,
    keyless: true,
    diagnose,

    async exchange(prompt, wire, draft) {
      const chunks = await new Sdk(endpoint, wire).chat.completions.create(render(prompt, server));
      const ending = await read(chunks, draft);
      return wire.overheard.done ? ending : undefined;
    },
  });
}

class Sdk extends OpenAI {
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
