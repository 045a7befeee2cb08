import type { SDKOptions } from "@mistralai/mistralai/lib/config.js";
import { HTTPClient } from "@mistralai/mistralai/lib/http.js";
import type { Endpoint } from "../port.ts";
import { A_DAY } from "../streaming-client.ts";
import type { Wire } from "../wire.ts";

export const MISTRAL = "https://api.mistral.ai";

/** Without a logger of its own, the SDK obeys MISTRAL_DEBUG and prints the key. */
const SILENT = { group() {}, groupEnd() {}, log() {} };

export function sdkOptions({ key }: Endpoint, wire: Wire): SDKOptions {
  return {
    apiKey: key,
    serverURL: wire.baseUrl,
    httpClient: new HTTPClient({ fetcher: wire.fetch }),
    retryConfig: { strategy: "none" },
    timeoutMs: A_DAY,
    debugLogger: SILENT,
  };
}
