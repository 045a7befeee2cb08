import { describe, expect, it, onTestFinished, vi } from "vitest";
import { defineProvider } from "../../services/project/providers.ts";
import { vectorOf } from "../support/model-server/embeddings.ts";
import { startModelServer } from "../support/model-server/index.ts";
import type { Embed } from "../support/scripted-model.ts";
import { settle } from "../support/virtual-clock.ts";
import { embeddingStage, gate, resultOf } from "./embedding-stage.ts";

const dot = (a: number[], b: number[]) => a.reduce((sum, number, at) => sum + number * b[at], 0);
const refusal = (code: "bad_request" | "overflow" | "quota") => ({ error: { code, message: "No", isFree: true } });

describe("vectors", () => {
  it.each(["gemini/gemini-embedding-2", "mistral/codestral-embed", "openai/text-embedding-3-small"])(
    "come from %s in order and of length 1, within its limits",
    async (model) => {
      const server = await startModelServer({ respond: () => ({}) });
      onTestFinished(server.close);
      const env = { ...server.env("gemini"), ...server.env("mistral"), ...server.env("openai") };
      const { ask } = await embeddingStage({ env });

      const texts = Array.from({ length: 64 }, (_, at) => `${at} ${"word ".repeat(900)}`);
      const { vectors, tokens, cost } = resultOf(await ask(texts, { model, dimensions: 16 }));

      expect(server.rejections).toEqual([]);
      for (const [at, text] of texts.entries()) {
        const sent = vectorOf(model.startsWith("gemini") ? `title: none | text: ${text}` : text, 16);
        expect(dot(vectors[at], sent)).toBeCloseTo(Math.hypot(...sent), 5);
      }
      expect(tokens).toBe(64 * 1126);
      expect(cost).toEqual(model.includes("codestral") ? null : expect.closeTo(0.01, 1));
    },
  );

  it("of the script provider need no file, and are close where words are shared", async () => {
    const { ask } = await embeddingStage();
    const texts = ["Refunds take five days", "how long do refunds take?", "The office has a piano", "?!"];
    const { vectors, cost } = resultOf(await ask(texts));

    expect(dot(vectors[0], vectors[1])).toBeGreaterThan(dot(vectors[0], vectors[2]) + 0.3);
    expect([dot(vectors[3], vectors[3]), cost]).toEqual([expect.closeTo(1), 0]);
    expect(resultOf(await ask([])).vectors).toEqual([]);
  });

  it.each([
    ["1 vectors for 2 texts", [[1, 2]]],
    ["both 2 and 1 dimensions", [[1, 2], [1]]],
    ["1 dimensions, and not 2", [[1], [1]]],
    ["not a list", [[1, 2], "AAAA"]],
    ["finite numbers", [[1, 2], Float32Array.of(1, Number.NaN)]],
    ["all zeros", [[1, 2], Float32Array.of(0, 0)]],
  ])("are refused for: %s", async (reason, vectors) => {
    const { ask } = await embeddingStage({ embed: () => vectors as number[][] });

    expect(await ask(["a", "b"], { dimensions: 2 })).toMatchObject({
      error: { code: "bad_request", message: expect.stringContaining(reason) },
    });
  });
});

describe("documents", () => {
  it("are joined into few batches, whose tokens and cost are shared out", async () => {
    const settings = { models: { "script/e": { price: { input: 1, output: 0 } } } };
    const embed: Embed = ({ texts }) => ({ vectors: texts.map((text) => [1, Number(text)]), tokens: 1000 });
    const { ask, sent } = await embeddingStage({ settings, embed });

    const results: ReturnType<typeof resultOf>[] = [];
    let next = 0;
    const work = async () => {
      for (let at = next++; at < 1400; at = next++) results[at] = resultOf(await ask([`${at}`]));
    };
    await Promise.all(Array.from({ length: 64 }, work));

    expect(sent().length).toBeLessThan(50);
    expect(results.map(({ vectors: [[x, y]] }) => Math.round(y / x))).toEqual([...results.keys()]);
    expect(results.reduce((sum, { tokens }) => sum + tokens, 0)).toBe(1000 * sent().length);
    expect(results.reduce((sum, { cost }) => sum + (cost ?? 0), 0)).toBeCloseTo(sent().length / 1000, 9);
  });

  it("wait only briefly behind a slow batch, and a query not at all", async () => {
    const { ask, sent, clock } = await embeddingStage(gate());
    void [ask(["hold"]), ask(["a"]), ask(["b"])];

    resultOf(await ask(["q"], { purpose: "query" }));
    expect(sent()).toEqual([["hold"], ["q"]]);

    await clock.advance(100);
    expect(sent().at(-1)).toEqual(["a", "b"]);
  });

  it("go on when another caller cancels, and are given up with the last", async () => {
    const { embed, signals } = gate();
    const { ask, sent, clock } = await embeddingStage({ embed });
    const cancels = [1, 2, 3].map(() => new AbortController());

    void ask(["hold"]);
    const asked = ["hold", "b", "early"].map((text, at) => ask([text], {}, cancels[at].signal));
    await settle();
    cancels[2].abort();
    await clock.advance(100);
    cancels[0].abort();

    expect(await asked[0]).toMatchObject({ error: { code: "cancelled" } });
    await settle();
    expect([sent()[1], signals[1].aborted]).toEqual([["hold", "b"], false]);

    cancels[1].abort();
    await settle();
    expect(signals[1].aborted).toBe(true);
  });

  it.each([
    ["is refused", ({ texts }) => (texts.includes("bad") ? refusal("bad_request") : undefined)],
    ["gets a useless vector", ({ texts }) => texts.map((text) => [text === "bad" ? Number.NaN : 1])],
  ] as [string, Embed][])("fail only the caller whose text %s", async (_, embed) => {
    const { ask } = await embeddingStage({ embed });
    const outcomes = await Promise.all([["a"], ["b"], ["c", "bad"], ["d"], ["e"]].map((texts) => ask(texts)));

    expect(outcomes.map(({ status }) => status)).toEqual(["done", "done", "failed", "done", "done"]);
  });

  it("are cut to the model's window, and further if it still refuses them", async () => {
    const embed: Embed = ({ texts }) => (texts.some(({ length }) => length > 600) ? refusal("overflow") : undefined);
    const { ask, sent } = await embeddingStage({ embed, settings: { models: { "script/e": { window: 1000 } } } });

    expect(resultOf(await ask(["short", "😀".repeat(2000)])).vectors).toHaveLength(2);
    expect(sent().map((texts) => texts.map(({ length }) => length))).toEqual([[5, 1500], [5], [1500], [750], [374]]);
  });

  it("are not cut for ever", async () => {
    const { ask } = await embeddingStage({ embed: () => refusal("overflow") });

    expect(await ask(["a".repeat(4000)])).toMatchObject({ error: { code: "overflow" } });
  });
});

describe("a call for vectors", () => {
  it("keeps to the provider's rate limit", async () => {
    const { ask, clock } = await embeddingStage({ settings: { providers: { script: { requests_per_minute: 1 } } } });
    await ask(["a"]);

    resultOf(await clock.until(ask(["b"])));
    expect(clock.elapsed).toBe(60_000);
  });

  it("is not retried, and is not made while the model cools", async () => {
    const { ask, sent, clock } = await embeddingStage({ embed: () => (clock.elapsed ? undefined : refusal("quota")) });

    expect(await ask(["a"])).toMatchObject({ error: { code: "quota", retryAfter: 300_000 } });
    await clock.advance(100_000, 1);
    expect(await ask(["b"])).toMatchObject({ error: { code: "cooling", retryAfter: 200_000 } });
    await clock.advance(200_000, 1);
    resultOf(await ask(["c"]));
    resultOf(await ask(["d"]));

    expect(sent()).toEqual([["a"], ["c"], ["d"]]);
  });

  it("ends at its deadline, though the model takes no notice", async () => {
    const { embed, signals } = gate();
    const { ask, clock } = await embeddingStage({ embed, settings: { providers: { script: { first_token: "9s" } } } });

    expect(await clock.until(ask(["hold"]))).toMatchObject({ error: { code: "timeout" } });
    expect([clock.elapsed, signals[0].aborted]).toEqual([9000, true]);
  });
});

describe("a plugin's provider", () => {
  it("may only embed, and has its errors classed by their status", async () => {
    const mine = defineProvider({
      name: "mine",
      key: "MINE",
      embed(texts, { model, key, purpose }) {
        if (texts.includes("busy")) throw Object.assign(new Error("Later"), { status: 429 });
        return texts.map(() => (`${model} ${key} ${purpose}` === "m k document" ? [0, 5] : []));
      },
    });
    const { ask, models } = await embeddingStage({ plugins: [mine], env: { MINE: "k" } });

    expect(resultOf(await ask(["a"], { model: "mine/m" }))).toMatchObject({ vectors: [[0, 1]], cost: null });
    expect(await ask(["busy"], { model: "mine/m" })).toMatchObject({ error: { code: "rate_limit" } });
    await expect(models.ensure("mine/m")).rejects.toThrow("only embeds");
  });

  it("embeds with its new key after a reload", async () => {
    const embed = vi.fn((texts: string[], _options: { key?: string }) => texts.map(() => [1]));
    const plugins = [defineProvider({ name: "mine", key: "MINE", embed })];
    const { ask, models, project } = await embeddingStage({ plugins, env: { MINE: "old" } });

    resultOf(await ask(["a"], { model: "mine/m" }));
    Object.assign(project.settings.env, { MINE: "new" });
    models.refresh();
    resultOf(await ask(["a"], { model: "mine/m" }));

    expect(embed.mock.calls.map(([, { key }]) => key)).toEqual(["old", "new"]);
  });
});

it("says what to do about a model that cannot embed", async () => {
  const plugins = [defineProvider({ name: "mine", generate: () => "" })];
  const { ask, models } = await embeddingStage({ plugins, env: { ANTHROPIC_API_KEY: "k" } });

  await models.ensureEmbedding("script/anything");
  await expect(models.ensureEmbedding("anthropic/any")).rejects.toThrow("anthropic has no embedding models");
  await expect(models.ensureEmbedding("mine/any")).rejects.toThrow('an "embed"');
  await expect(models.ensureEmbedding("mistral/mistral-embed")).rejects.toThrow("Set MISTRAL_API_KEY");
  await expect(models.ensureEmbedding("mistral-embed")).rejects.toThrow("PROVIDER/MODEL");
  expect(await ask(["a"], { model: "anthropic/any" })).toMatchObject({ error: { code: "bad_request" } });
});
