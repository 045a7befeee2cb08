import Anthropic from "@anthropic-ai/sdk";
import type { Endpoint, ModelClient } from "../port.ts";
import { A_DAY, streamingClient } from "../streaming-client.ts";
import type { Wire } from "../wire.ts";
import { diagnose } from "./errors.ts";
import { render } from "./request.ts";
import { read } from "./stream.ts";

export function anthropicClient(endpoint: Endpoint): ModelClient {
  return streamingClient(endpoint, {
    baseUrl: "https://api.anthropic.com",
    capabilities: {
      streaming: true,
      thinking: true,
      parallelTools: true,
      structuredOutput: true,
      structuredOutputWithTools: true,
      temperature: false,
    },
    legalId: /^[\w-]+$/,
    diagnose,

    // Not `messages.stream()`, which repairs cut arguments into a plausible object.
    exchange: async (prompt, wire, draft) => read(await sdk(endpoint, wire).messages.create(render(prompt)), draft),
  });
}

function sdk({ key = "" }: Endpoint, wire: Wire): Anthropic {
  // These replace the SDK's headers, since no option keeps it from adding ANTHROPIC_CUSTOM_HEADERS to them.
  const headers = { "content-type": "application/json", "anthropic-version": "2023-06-01", "x-api-key": key };

  return new Anthropic({
    apiKey: key,
    webhookKey: null,
    baseURL: wire.baseUrl,
    fetch: (url, init) => wire.fetch(url, { ...init, headers }),
    maxRetries: 0,
    timeout: A_DAY,
    streamIdleTimeout: null,
    logLevel: "off",
    openTelemetry: false,
  });
}
