// What the settings may say of models and providers.
import { z } from "zod";
import { Duration } from "../../../events/duration.ts";
import type { Price } from "../../../events/price.ts";
import { Dollars, Flag, lenient, numeric } from "../fields.ts";

const Count = numeric(z.int().min(1));

const Rates = z.strictObject(
  {
    input: Dollars.describe("Dollars for a million tokens read."),
    output: Dollars.describe("Dollars for a million tokens written."),
    cache_read: Dollars.optional().describe("The default is the price of input."),
    cache_write: Dollars.optional().describe("The default is a quarter more than input."),
  },
  "must be 0, or dollars for a million tokens, as in { input: 3, output: 15 }",
);

/** Dollars for a million tokens, or 0. Unless it is given, writing to a cache costs a quarter more, as at Anthropic. */
const PriceSetting = lenient<z.output<typeof Rates>, z.input<typeof Rates> | 0>(
  Rates,
  (value) => (value === 0 || value === "0" ? { input: 0, output: 0 } : value),
  { also: [{ enum: [0, "0"] }] },
).transform(
  ({ input, output, cache_read: cacheRead = input, cache_write: cacheWrite = input * 1.25 }): Price =>
    input + output + cacheRead + cacheWrite === 0 ? [] : [{ above: 0, input, output, cacheRead, cacheWrite }],
);

export const ModelSettings = z.strictObject({
  price: PriceSetting.optional().describe("Dollars for a million tokens, or 0."),
  window: numeric(z.int().min(1000)).optional().describe("In tokens, input and output together."),
  max_output: Count.optional().describe("The most tokens that it can write in a reply."),
  tools: Flag.optional().describe("Whether it has tool calls of its own. The default is true."),
  images: Flag.optional().describe("Whether it can read images. The default is true."),
});
export type ModelSettings = z.output<typeof ModelSettings>;

export const ModelsSettings = z.record(
  z.string().regex(/^[^/]+\/./, "must be PROVIDER/MODEL"),
  ModelSettings,
  'must map PROVIDER/MODEL to its settings. The models to use go under "model"',
);

/** For each host of the provider. */
export const ProviderSettings = z.strictObject({
  concurrency: Count.optional().describe("Calls in flight. The default is 64, or 2 for Ollama."),
  requests_per_minute: Count.optional().describe("The provider's rate limit, in calls."),
  tokens_per_minute: Count.optional().describe("The provider's rate limit, in tokens."),
  queue: Count.optional().describe("Calls that may wait for their turn. The default is 10,000."),
  first_token: Duration.optional().describe("How long a reply may take to begin. The default is 5m."),
  stall: Duration.optional().describe("How long a reply may pause. The default is 3m."),
});
export type ProviderSettings = z.output<typeof ProviderSettings>;
