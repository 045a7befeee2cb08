// The chat client alone loads in about half the time of the whole SDK.
import { HTTPClient } from "@mistralai/mistralai/lib/http.js";
import { Chat } from "@mistralai/mistralai/sdk/chat.js";
import type { Endpoint, ModelClient } from "../port.ts";
import { A_DAY, streamingClient } from "../streaming-client.ts";
import type { Wire } from "../wire.ts";
import { diagnose } from "./errors.ts";
import { render } from "./request.ts";
import { read } from "./stream.ts";

/** Without a logger of its own, the SDK obeys MISTRAL_DEBUG and prints the key. */
const SILENT = { group() {}, groupEnd() {}, log() {} };

export function mistralClient(endpoint: Endpoint): ModelClient {
  return streamingClient(endpoint, {
    baseUrl: "https://api.mistral.ai",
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
      const ending = await read(await sdk(endpoint, wire).stream(render(prompt)), draft);
      return wire.overheard.done ? ending : undefined;
    },
  });
}

function sdk({ key }: Endpoint, wire: Wire): Chat {
  return new Chat({
    apiKey: key,
    serverURL: wire.baseUrl,
    httpClient: new HTTPClient({ fetcher: wire.fetch }),
    retryConfig: { strategy: "none" },
    timeoutMs: A_DAY,
    debugLogger: SILENT,
  });
}
