import type { ModelPrice } from "@pydantic/genai-prices";
import type { ModelFacts } from "../../events/definitions.ts";
import { splitModel } from "../../events/model.ts";
import type { Price } from "../../events/price.ts";

const FREE = ["ollama", "script"];

/** Our providers, by their ids in the price list. */
const LISTED = new Map([
  ["anthropic", "anthropic"],
  ["gemini", "google"],
  ["mistral", "mistral"],
  ["openai", "openai"],
]);

/** The list has no output limits. These older models refuse the usual one. */
const SHORT_WRITERS: [names: RegExp, tokens: number][] = [
  [/^(gpt-3|gpt-4(-|$)|claude-3-(haiku|opus|sonnet))/, 4096],
  [/^(claude-3-5|gemini-(1\.|2\.0))/, 8192],
];

/** From a list that ships with its package. The price is null, and never zero, if the model is not on it. */
export async function listedFacts(model: string): Promise<ModelFacts> {
  const { provider, name } = splitModel(model);
  if (FREE.includes(provider)) return { price: [] };

  const providerId = LISTED.get(provider);
  const listing = providerId && (await import("@pydantic/genai-prices")).calcPrice({}, name, { providerId });
  if (!listing) return { price: null };

  const [, maxOutput] = SHORT_WRITERS.find(([names]) => names.test(name)) ?? [];
  // A model that only embeds writes nothing, and is listed without a rate for that.
  const rates = name.includes("embed") ? { output_mtok: 0, ...listing.model_price } : listing.model_price;
  return { price: priceIn(rates), window: listing.model.context_window, maxOutput };
}

function priceIn(rates: ModelPrice): Price | null {
  const { input_mtok: input, output_mtok: output, cache_read_mtok = input, cache_write_mtok = input } = rates;
  if (input === undefined || output === undefined) return null;

  const starts = Object.values(rates).flatMap((rate) => (typeof rate === "object" ? rate.tiers : []));

  return [...new Set([0, ...starts.map(({ start }) => start)])]
    .sort((a, b) => a - b)
    .map((above) => {
      const at = (rate: ModelPrice[string] = 0): number =>
        typeof rate === "number" ? rate : (rate.tiers.findLast(({ start }) => start <= above)?.price ?? rate.base);

      return {
        above,
        input: at(input),
        output: at(output),
        cacheRead: at(cache_read_mtok),
        cacheWrite: at(cache_write_mtok),
      };
    });
}
