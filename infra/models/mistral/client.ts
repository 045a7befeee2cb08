// The chat client alone loads in about half the time of the whole SDK.
import { Chat } from "@mistralai/mistralai/sdk/chat.js";
import type { Endpoint, ModelClient } from "../port.ts";
import { streamingClient } from "../streaming-client.ts";
import { diagnose } from "./errors.ts";
import { render } from "./request.ts";
import { MISTRAL, sdkOptions } from "./sdk.ts";
import { read } from "./stream.ts";

export function mistralClient(endpoint: Endpoint): ModelClient {
  return streamingClient(endpoint, {
    baseUrl: MISTRAL,
    capabilities: {
      streaming: true,
      thinking: true,
      parallelTools: true,
      structuredOutput: true,
      structuredOutputWithTools: false,
      temperature: true,
    },
    legalId: /^[a-zA-Z0-9]{9}$/,
    diagnose,

    async exchange(prompt, wire, draft) {
      const ending = await read(await new Chat(sdkOptions(endpoint, wire)).stream(render(prompt)), draft);
      return wire.overheard.done ? ending : undefined;
    },
  });
}
