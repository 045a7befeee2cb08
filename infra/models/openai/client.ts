import type { Endpoint, ModelClient } from "../port.ts";
import { streamingClient } from "../streaming-client.ts";
import { diagnose } from "./errors.ts";
import { render } from "./request.ts";
import { OPENAI, Sdk, serverAt } from "./sdk.ts";
import { read } from "./stream.ts";

/** OpenAI, or any server that speaks its chat completions, such as Ollama and llama.cpp. */
export function openaiClient(endpoint: Endpoint): ModelClient {
  const server = serverAt(endpoint);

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
