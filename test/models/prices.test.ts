import { calcPrice } from "@pydantic/genai-prices";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { Usage } from "../../events/model.ts";
import { costOf, worstCase } from "../../events/price.ts";
import { listedFacts } from "../../infra/models/prices.ts";

const USAGE = { input: 1000, output: 100 };

async function priceOf(model: string, usage: Usage) {
  const { price } = await listedFacts(model);
  return price && costOf(price, usage);
}

describe("a price", () => {
  it.each(["anthropic/claude-sonnet-5-5", "gemini/gemini-3.8-flash", "mistral/mistral-large-latest", "openai/gpt-5"])(
    "is known for %s",
    async (model) => expect(await priceOf(model, USAGE)).toBeGreaterThan(0),
  );

  it("charges each input token once, at its own rate", async () => {
    const cost = await priceOf("anthropic/claude-sonnet-4-6", {
      ...USAGE,
      cacheRead: 600,
      cacheWrite: 300,
      thinking: 40,
    });

    expect(cost).toBeCloseTo((100 * 3 + 600 * 0.3 + 300 * 3.75 + 100 * 15) / 1e6, 10);
  });

  it.each([
    ["anthropic", "claude-sonnet-4-5"],
    ["google", "gemini-2.5-pro"],
    ["openai", "gpt-5"],
  ])("of %s's %s is the list's at any size, and never above its worst case", async (providerId, name) => {
    const { price } = await listedFacts(`${providerId.replace("google", "gemini")}/${name}`);
    const count = fc.oneof(fc.nat(300_000), fc.constantFrom(0, 200_000, 200_001));

    const property = fc.property(count, count, count, (fresh, cacheRead, output) => {
      const input = fresh + cacheRead;
      const tokens = { input_tokens: input, cache_read_tokens: cacheRead, output_tokens: output };
      const cost = costOf(price, { input, cacheRead, output });
      const { reading, eachWritten } = worstCase(price, input + 1);

      expect(cost).toBeCloseTo(calcPrice(tokens, name, { providerId }).total_price, 9);
      expect(cost).toBeLessThanOrEqual(reading + eachWritten * output + 1e-12);
    });
    fc.assert(property, { seed: 4 });
  });

  it("survives a server that counts more cached tokens than input", async () => {
    expect(await priceOf("openai/gpt-5", { input: 1, output: 0, cacheRead: 50 })).toBeGreaterThan(0);
  });

  it.each(["anthropic/unheard-of", "openai/qwen3", "openai/", "mine/gpt-5"])("is null for %s", async (model) => {
    expect(await priceOf(model, USAGE)).toBeNull();
  });

  it.each(["ollama/gpt-oss-20b", "script/replies.yaml"])("is zero for %s", async (model) => {
    expect(await priceOf(model, USAGE)).toBe(0);
  });
});
