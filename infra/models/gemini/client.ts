import type { Endpoint, ModelClient } from "../port.ts";
import { streamingClient } from "../streaming-client.ts";
import { diagnose } from "./errors.ts";
import { render } from "./request.ts";
import { GEMINI, sdk } from "./sdk.ts";
import { read } from "./stream.ts";

export function geminiClient(endpoint: Endpoint): ModelClient {
  return streamingClient(endpoint, {
    baseUrl: GEMINI,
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

    async exchange(prompt, wire, draft) {
      return read(await sdk(endpoint, wire).models.generateContentStream(render(prompt)), draft);
    },
  });
}
