import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { geminiEmbedder } from "../../infra/models/gemini/embedder.ts";
import { mistralEmbedder } from "../../infra/models/mistral/embedder.ts";
import { openaiEmbedder } from "../../infra/models/openai/embedder.ts";
import type { EmbeddingBatch, Endpoint } from "../../infra/models/port.ts";
import { vectorOf } from "../support/model-server/embeddings.ts";
import type { ModelServerOptions } from "../support/model-server/index.ts";
import { listen, type Outgoing } from "../support/model-server/loopback.ts";
import { outsideData } from "../support/outside-data.ts";
import { httpError, KEY, standInWith } from "./harness.ts";

const EMBEDDERS = { gemini: geminiEmbedder, mistral: mistralEmbedder, openai: openaiEmbedder };
const MODELS = { gemini: "gemini-embedding-001", mistral: "codestral-embed", openai: "text-embedding-3-small" };

type Provider = keyof typeof EMBEDDERS;

function embedAt(provider: Provider, endpoint: Endpoint, batch: Partial<EmbeddingBatch> = {}, signal?: AbortSignal) {
  return EMBEDDERS[provider](endpoint).embed(
    { model: `${provider}/${MODELS[provider]}`, texts: ["one", "two", "three"], purpose: "document", ...batch },
    signal ?? new AbortController().signal,
  );
}

async function standIn(provider: Provider, embed?: ModelServerOptions["embed"]) {
  const { server, baseUrl } = await standInWith(provider, { respond: () => ({}), embed });
  const ask = (batch?: Partial<EmbeddingBatch>, signal?: AbortSignal) =>
    embedAt(provider, { key: KEY, baseUrl }, batch, signal);

  return { server, baseUrl, ask };
}

async function against(provider: Provider, outgoing: Outgoing) {
  const server = await listen(() => outgoing);
  onTestFinished(server.close);
  return embedAt(provider, { key: KEY, baseUrl: server.url });
}

describe.each(Object.keys(EMBEDDERS) as Provider[])("the %s embedder", (provider) => {
  it("gives a vector for each text, in order, of the length that was asked for", async () => {
    const { ask } = await standIn(provider);

    expect(await ask({ dimensions: 8 })).toEqual({
      ok: true,
      vectors: ["one", "two", "three"].map((text) => vectorOf(text, 8)),
      tokens: provider === "gemini" ? undefined : 4,
    });
  });

  it("may fill a request to its own limit", async () => {
    const { ask, baseUrl } = await standIn(provider);
    const texts = Array(EMBEDDERS[provider]({ key: KEY, baseUrl }).limits.texts).fill("a");

    expect(await ask({ texts, dimensions: 1 })).toMatchObject({ ok: true });
  });

  it("sends no blank text, and no half of a character", async () => {
    const { ask } = await standIn(provider);

    expect(await ask({ texts: ["", "cut \ud83d"] })).toMatchObject({ ok: true });
  });

  it.each([
    [400, "bad_request"],
    [402, "quota"],
    [413, "overflow"],
    [429, "rate_limit"],
    [503, "overload"],
  ])("reads status %i as %s, hides the key, and does not retry", async (status, code) => {
    const { ask, server } = await standIn(provider, () => ({ status, message: `No, ${KEY}.` }));
    const message = `The service answered ${status}: No, [key].`;

    expect(await ask()).toMatchObject({ error: { code, message, isFree: true } });
    expect(server.embeddings).toHaveLength(1);
  });

  it("passes on how long the service asks it to wait", async () => {
    const { ask } = await standIn(provider, () => ({ status: 429, retryAfter: 7 }));

    expect(await ask()).toMatchObject({ error: { retryAfter: 7000 } });
  });

  it.each(["a-wrong-key", undefined, "two\nlines"])("reports the key %j as an auth failure", async (key) => {
    const { baseUrl } = await standIn(provider);

    expect(await embedAt(provider, { key, baseUrl })).toMatchObject({ error: { code: "auth", isFree: true } });
  });

  it("owes nothing to the environment", async () => {
    for (const name of ["GOOGLE_API_KEY", "MISTRAL_API_KEY", "OPENAI_ORG_ID"]) vi.stubEnv(name, "planted");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-planted: yes");
    vi.stubEnv("GOOGLE_GENAI_USE_VERTEXAI", "true");
    onTestFinished(() => void vi.unstubAllEnvs());

    const { ask, server } = await standIn(provider);
    await ask();

    expect(JSON.stringify(server.embeddings[0].raw)).not.toContain("planted");
  });

  it.each(["close", "reset"] as const)("takes a reply cut by a %s for a broken connection", async (ending) => {
    const cut = { ...httpError(200, {}), writes: ['{"data":[{"embedding":[0.1,'], ending };

    expect(await against(provider, cut)).toMatchObject({ error: { code: "connection" } });
  });

  it.each([
    { status: 200, headers: { "content-type": "text/html" }, writes: ["<html>Welcome</html>"] },
    httpError(200, { hello: "there" }),
  ])("says so when the address serves something else", async (page) => {
    expect(await against(provider, page)).toMatchObject({
      error: { code: "bad_request", message: expect.stringContaining("Check the address") },
    });
  });

  it("hangs up when cancelled", async () => {
    const cancel = new AbortController();
    const { ask, server } = await standIn(provider, () => new Promise(() => cancel.abort()));

    expect(await ask({}, cancel.signal)).toMatchObject({ error: { code: "cancelled" } });
    await server.embeddings[0].raw.closed;
  });
});

describe("Gemini", () => {
  it("is told the task by its type", async () => {
    const { ask, server } = await standIn("gemini");
    await ask({ purpose: "query" });
    await ask();

    expect(server.embeddings.map(({ taskType }) => taskType)).toEqual(["RETRIEVAL_QUERY", "RETRIEVAL_DOCUMENT"]);
  });

  it("in its second generation gets each text apart, with the task before it", async () => {
    const { ask, server } = await standIn("gemini");
    await ask({ model: "gemini/gemini-embedding-2", texts: ["a", "b"] });
    await ask({ model: "gemini/gemini-embedding-2", texts: ["c"], purpose: "query" });

    expect(server.embeddings).toMatchObject([
      { texts: ["title: none | text: a", "title: none | text: b"], taskType: undefined },
      { texts: ["task: search result | query: c"] },
    ]);
  });
});

it.each([
  ["gemini", { texts: Array(101).fill("a") }, "bad_request"],
  ["mistral", { texts: Array(257).fill("a") }, "overflow"],
  ["mistral", { texts: Array(20).fill("a".repeat(4000)) }, "overflow"],
  ["mistral", { texts: ["a".repeat(40_000)] }, "overflow"],
  ["mistral", { model: "mistral/mistral-embed", dimensions: 8 }, "bad_request"],
  ["openai", { texts: ["a".repeat(40_000)] }, "overflow"],
  ["openai", { texts: Array(40).fill("a".repeat(32_000)) }, "overflow"],
  ["openai", { model: "openai/gpt-5" }, "bad_request"],
] as [Provider, Partial<EmbeddingBatch>, string][])(
  "%s refuses what it cannot take (%#)",
  async (name, batch, code) => {
    const { ask } = await standIn(name);

    expect(await ask(batch)).toMatchObject({ error: { code, isFree: true } });
  },
);

describe("a compatible server", () => {
  const rows = (...indexes: (number | undefined)[]) =>
    httpError(200, { data: indexes.map((index, at) => ({ index, embedding: [at] })) });

  it("may leave out the usage and the indexes", async () => {
    expect(await against("openai", rows(undefined, undefined))).toEqual({ ok: true, vectors: [[0], [1]] });
  });

  it("may not repeat an index, or skip one", async () => {
    expect(await against("openai", rows(0, 0, 1))).toMatchObject({ ok: false });
    expect(await against("openai", rows(0, 1, 3))).toMatchObject({ ok: false });
  });

  it("may say with a 500 that a text is too long", async () => {
    const refusal = httpError(500, { error: { message: "input is too large to process" } });

    expect(await against("openai", refusal)).toMatchObject({ error: { code: "overflow" } });
  });
});

describe.skipIf(!outsideData)("recorded vectors (needs TROUPE_TEST_DATA, a folder with recordings/)", () => {
  it.each([
    ["gemini", "gemini/embeddings.json", 3, undefined],
    ["mistral", "mistral/embeddings.json", 3, 38],
    ["openai", "openai-compatible/llamacpp-embeddings.json", 2, 11],
  ] as const)("are read from %s", async (provider, file, length, tokens) => {
    const { body, ...head } = JSON.parse(readFileSync(join(outsideData ?? "", "recordings", file), "utf8"));

    expect(await against(provider, { ...head, writes: [body] })).toMatchObject({ vectors: { length }, tokens });
  });
});
