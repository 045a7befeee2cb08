import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Sharing } from "../../services/models/sharing.ts";
import { createTroupe, defineProvider } from "../../services/system/index.ts";
import { hanging, stage } from "../agent/stage.ts";
import { project } from "../support/folder.ts";
import { startModelServer } from "../support/model-server/index.ts";
import { history } from "../support/troupe.ts";

describe("the response cache", () => {
  it("is off unless it is asked for", async () => {
    const { finish, asked } = await stage(() => "Done.");
    await finish();
    await finish();

    expect(asked).toHaveLength(2);
  });

  it("answers the same request for nothing, until the reply is too old", async () => {
    const settings = { cache: "1m", models: { "script/one": { price: { input: 1000, output: 1 } } } };
    const { finish, asked, clock } = await stage(() => `Reply ${asked.length}`, { settings });
    const runs = [await finish(), await finish(), await finish({ task: "Other." })];
    await clock.advance(60_000, 1);
    runs.push(await finish());

    expect(runs.map(({ output, usage }) => [output, usage.cost > 0])).toEqual([
      ["Reply 1", true],
      ["Reply 1", false],
      ["Reply 2", true],
      ["Reply 3", true],
    ]);
  });
});

it("holds a provider to its concurrency", async () => {
  const { start, asked, clock } = await stage(hanging, { settings: { providers: { script: { concurrency: 2 } } } });
  const runs = await Promise.all([start(), start(), start(), start({ priority: "high", task: "Urgent." })]);
  await clock.advance(1, 20);
  expect(asked).toHaveLength(2);

  await runs[0].cancel();
  await clock.advance(1, 20);
  expect(asked.map(({ messages }) => messages[0].text)).toEqual(["Go.", "Go.", "Urgent."]);
});

it("gives a second attempt the reply that the first is still waiting for, unless that was given up", async () => {
  const sharing = new Sharing();
  const finishes: ((value: string) => void)[] = [];
  const [first, second] = [new AbortController(), new AbortController()];

  const work = (signal: AbortSignal) =>
    new Promise((resolve) => {
      finishes.push((value) => resolve({ status: "done", value }));
      signal.addEventListener("abort", () => resolve({ status: "failed" }));
    });

  const shared = [sharing.run("a", second.signal, work), sharing.run("a", second.signal, work)];
  finishes[0]("once");
  expect([await Promise.all(shared), finishes.length]).toMatchObject([[{ value: "once" }, { value: "once" }], 1]);

  const parted = [sharing.run("b", first.signal, work), sharing.run("b", second.signal, work)];
  first.abort();
  (await vi.waitUntil(() => finishes[2]))("again");
  expect(await Promise.all(parted)).toMatchObject([{ status: "failed" }, { value: "again" }]);
});

describe("defineProvider", () => {
  async function runWith(plugin: string, env: Record<string, string>, start = {}) {
    const dir = project({
      "plugins/provider.ts": `import { defineProvider } from "troupe"; export default defineProvider(${plugin});`,
      "agents/a.yaml": { instructions: "Work.", model: "mine/m" },
    });
    const troupe = await createTroupe({ dir, env });
    onTestFinished(() => troupe.close());

    const run = await troupe.start({ agent: "a", task: "Go.", ...start });
    return { ...(await run.result()), events: JSON.stringify(await history(run)) };
  }

  it("adds a service that speaks a known format, with its prices", async () => {
    const key = "a-secret-of-my-own";
    const server = await startModelServer({ key, respond: () => ({ text: key, usage: { input: 1000, output: 10 } }) });
    onTestFinished(server.close);

    const address = server.env("openai").OPENAI_BASE_URL;
    const plugin = `{ name: "mine", format: "openai", baseUrl: "${address}", key: "MINE", models: { "*": { price: { input: 1, output: 100 } } } }`;

    const { events, ...summary } = await runWith(plugin, { MINE: key }, { maxCost: 2 });
    expect([summary.usage.cost, events.includes(key)]).toEqual([0.002, false]);
    await expect(runWith(plugin, {})).rejects.toThrow("Set MINE");
  });

  it("adds one whose replies are made in code", async () => {
    const echo = '{ name: "mine", generate: ({ messages }, { model }) => model + ": " + messages[0].text }';

    expect(await runWith(echo, {})).toMatchObject({ output: "m: Go.", usage: { cost: null } });
    expect(await runWith('{ name: "mine", generate: () => ({ text: 1 }) }', {})).toMatchObject({
      error: expect.stringContaining('"parts" is missing'),
    });
    expect(await runWith('{ name: "mine", generate() { throw { status: 401, message: "No" } } }', {})).toMatchObject({
      errorCode: "auth",
    });
  });

  it("refuses one that would send its key to somebody else", () => {
    expect(() => defineProvider({ name: "mine", format: "openai", key: "MINE" })).toThrow('"baseUrl"');
  });
});
