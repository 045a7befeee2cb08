import { describe, expect, it } from "vitest";
import { priceOf } from "../../infra/models/prices.ts";

const USAGE = { input: 1000, output: 100 };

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
