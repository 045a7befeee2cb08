// What the settings may say of models and providers.
import { z } from "zod";
import { Duration } from "../../events/duration.ts";
import type { Price } from "../../events/price.ts";
import { Dollars, numeric } from "./fields.ts";

const Count = numeric(z.int().min(1));

const Rates = z.strictObject(
  {
    input: Dollars,
    output: Dollars,
    cache_read: Dollars.optional(),
    cache_write: Dollars.optional(),
  },
  "must be 0, or dollars for a million tokens, as in { input: 3, output: 15 }",
);

/** Dollars for a million tokens, or 0. Unless it is given, writing to a cache costs a quarter more, as at Anthropic. */
const PriceSetting = z
  .preprocess((value) => (value === 0 || value === "0" ? { input: 0, output: 0 } : value), Rates)
  .transform(
    ({ input, output, cache_read: cacheRead = input, cache_write: cacheWrite = input * 1.25 }): Price =>
      input + output + cacheRead + cacheWrite === 0 ? [] : [{ above: 0, input, output, cacheRead, cacheWrite }],
  );

export const ModelSettings = z.strictObject({
  price: PriceSetting.optional(),
  window: numeric(z.int().min(1000)).optional(),
  max_output: Count.optional(),
  /** Whether it has tool calls of its own. */
  tools: z.boolean().optional(),
  images: z.boolean().optional(),
});
export type ModelSettings = z.output<typeof ModelSettings>;

export const ModelsSettings = z.record(
  z.string().regex(/^[^/]+\/./, "must be PROVIDER/MODEL"),
  ModelSettings,
  'must map PROVIDER/MODEL to its settings. The models to use go under "model"',
);

/** For each host of the provider. */
export const ProviderSettings = z.strictObject({
  concurrency: Count.optional(),
  requests_per_minute: Count.optional(),
  tokens_per_minute: Count.optional(),
  queue: Count.optional(),
  first_token: Duration.optional(),
  stall: Duration.optional(),
});
export type ProviderSettings = z.output<typeof ProviderSettings>;
