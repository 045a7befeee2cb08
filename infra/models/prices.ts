import { splitModel, type Usage } from "../../events/model.ts";

const FREE = ["ollama", "script"];

/** Our providers, by their ids in the price list. */
const LISTED = new Map([
  ["anthropic", "anthropic"],
  ["gemini", "google"],
  ["mistral", "mistral"],
  ["openai", "openai"],
]);

/** Dollars, from a price list that ships with its package. Null, never zero, if the model is not on it. */
export async function priceOf(model: string, usage: Usage): Promise<number | null> {
  const { provider, name } = splitModel(model);
  if (FREE.includes(provider)) return 0;

  const providerId = LISTED.get(provider);
  if (!providerId) return null;

  // The list throws if the cached tokens exceed the input that they are part of.
  const { input, output, cacheRead = 0, cacheWrite = 0 } = usage;
  const tokens = {
    input_tokens: Math.max(input, cacheRead + cacheWrite),
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    output_tokens: output,
  };

  const { calcPrice } = await import("@pydantic/genai-prices");
  return calcPrice(tokens, name, { providerId })?.total_price ?? null;
}
