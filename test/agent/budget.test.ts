import { describe, expect, it, vi } from "vitest";
import { Problem } from "../../commands/problem.ts";
import { sleep } from "../../infra/clock/port.ts";
import { type Respond, taskOf, turnOf } from "../support/scripted-model.ts";
import { history, typesIn } from "../support/troupe.ts";
import { hanging, stage } from "./stage.ts";

/** Input is free, and a thousand tokens of output cost ten cents: the worst case of a call is $1.60. */
const PRICED = { models: { "script/one": { price: { input: 0, output: 100 } } } };

/** Each turn costs a dollar, if it may. */
const spender =
  (turns: number): Respond =>
  (request) => {
    const usage = { input: 10, output: Math.min(10_000, request.maxTokens) };
    if (usage.output < 10_000) return { text: "Cut", stop: "truncated", usage };
    return turnOf(request) + 1 < turns ? { calls: [["look"]], usage } : { text: "Done.", usage };
  };

const fan = (count: number) => ({
  "workflows/w.yaml": {
    concurrency: count,
    steps: Object.fromEntries(Array.from({ length: count }, (_, n) => [`s${n}`, { agent: "a", task: `${n}` }])),
  },
});

describe("a cost cap", () => {
  it("is $5 unless set, makes the run wait, and can be raised", async () => {
    const { finish, asked, clock } = await stage(spender(7), { settings: PRICED });
    const { run, ...summary } = await finish({ id: "r" });

    expect(summary).toMatchObject({
      status: "waiting",
      maxCost: 5,
      usage: { cost: 5 },
      waiting: [{ kind: "budget", run: "r", maxCost: 5, counted: 5, lost: 0 }],
    });
    expect(asked.map(({ maxTokens }) => maxTokens)).toEqual([16_000, 16_000, 16_000, 16_000, 10_000]);

    await run.fund(9);
    expect(await clock.until(run.result())).toMatchObject({ status: "completed", maxCost: 9, usage: { cost: 7 } });
  });

  it("counts a call that was lost in a crash at its reservation, and remembers what was spent", async () => {
    const model = vi.fn<Respond>(spender(9)).mockImplementationOnce(spender(9)).mockImplementationOnce(hanging);
    const { start, restart, clock } = await stage(model, { settings: PRICED });
    await start({ id: "r", maxCost: 3.6 });
    await clock.advance(1, 20);

    const summary = await clock.until((await (await restart()).resume("r")).result());

    expect(summary).toMatchObject({ usage: { cost: 2 }, waiting: [{ kind: "budget", counted: 3.6, lost: 1.6 }] });
  });

  it("settles a call whose settlement the log turned away at first, so that others need not wait for it", async () => {
    const { start, log, clock, troupe } = await stage(spender(1), { settings: PRICED });
    const { append } = log();
    let refusals = 0;

    log().append = (commit, blobs) =>
      commit.events[0]?.type === "budget.settled" && refusals++ < 2
        ? Promise.reject(new Problem("unavailable", "The log is away."))
        : append(commit, blobs);

    await start();
    await clock.advance(1000);

    expect(refusals).toBe(3);
    expect(await typesIn(troupe())).toContain("budget.settled");
  });

  it.each([
    ["an error status costs nothing", { error: { code: "overload", message: "No", isFree: true } }, 2],
    ["a stream that broke costs its worst case", { error: { code: "connection", message: "Reset" } }, 0],
    ["so does a reply with no usage", { calls: [["look"]], usage: { input: 0, output: 0 } }, 0],
  ])("%s", async (_name, first, turnsLeft) => {
    const { finish, asked } = await stage(vi.fn<Respond>(spender(9)).mockReturnValueOnce(first), { settings: PRICED });

    expect(await finish({ maxCost: turnsLeft || 1.6 })).toMatchObject({ waiting: [{ kind: "budget" }] });
    expect(asked).toHaveLength(1 + turnsLeft);
  });

  it("asks again in full for a reply that its lowered limit cut short, and does not blame the model", async () => {
    const { finish, asked, clock } = await stage(spender(1), { settings: PRICED });
    const { run, waiting } = await finish({ maxCost: 0.5 });
    expect(waiting).toMatchObject([{ kind: "budget", counted: 0.5, needs: 1.6 }]);

    await run.fund(3);

    expect(await clock.until(run.result())).toMatchObject({ output: "Done." });
    expect(asked.map(({ maxTokens, messages }) => [maxTokens, messages.length])).toEqual([
      [5000, 1],
      [16_000, 1],
    ]);
  });

  it("lets parallel agents wait for each other's reservations, and troubles nobody", async () => {
    const cheap: Respond = () => ({ text: "Done.", usage: { input: 10, output: 100 } });
    const { troupe, clock, asked } = await stage(cheap, { settings: PRICED, files: fan(20) });

    const run = await troupe().start({ workflow: "w", maxCost: 2 });

    expect(await clock.until(run.result())).toMatchObject({ status: "completed", usage: { cost: 0.2 } });
    expect(asked).toHaveLength(20);
  });

  it("wakes every agent, though it is raised the instant that the first one stops", async () => {
    const { troupe, clock } = await stage(() => "Done.", { settings: PRICED, files: fan(10) });
    const run = await troupe().start({ workflow: "w", maxCost: 0 });

    for await (const { type } of run.events()) if (type === "budget.reached") break;
    await run.fund(50);

    expect(await clock.until(run.result())).toMatchObject({ status: "completed" });
  });

  it("of an agent's own holds it within the run's, and is the one that is raised", async () => {
    const { troupe, clock } = await stage(spender(3), {
      settings: PRICED,
      agent: { limits: { cost: 2 } },
      files: fan(1),
    });
    const run = await troupe().start({ id: "r", workflow: "w" });
    expect(await clock.until(run.result())).toMatchObject({ waiting: [{ kind: "budget", run: "r/s0", maxCost: 2 }] });

    await run.fund(4);

    expect(await clock.until(run.result())).toMatchObject({ status: "completed", maxCost: 5 });
  });

  it("is raised without raising the cap of a child, if both have been reached", async () => {
    const files = {
      "agents/b.yaml": { instructions: "Work.", tools: ["look"], limits: { cost: 1 } },
      "workflows/w.yaml": { steps: { small: { agent: "b", task: "Go." }, large: { agent: "a", task: "Go." } } },
    };
    const { troupe, clock } = await stage(spender(6), { settings: PRICED, files });
    const run = await troupe().start({ id: "r", workflow: "w" });
    expect((await clock.until(run.result())).waiting).toHaveLength(2);

    await run.fund(20);

    expect((await clock.until(run.result())).waiting).toMatchObject([{ run: "r/small", maxCost: 1 }]);
  });

  it("does not wait for the reservation of a process that has died", async () => {
    const { troupe, restart, clock } = await stage(vi.fn<Respond>(() => "Done.").mockImplementationOnce(hanging), {
      settings: PRICED,
      files: fan(2),
    });
    await troupe().start({ id: "r", workflow: "w", maxCost: 1.9 });
    await clock.advance(1, 20);

    const next = await restart();
    await (await next.find("r/s0")).cancel();
    await clock.until((await next.resume("r")).result());

    expect(clock.elapsed).toBeLessThan(5000);
  });

  it("reserves for signed thinking that goes back to its model after a failover", async () => {
    const thought = { type: "thinking", text: "", signature: "s" };
    const model: Respond = (request) => {
      if (asked.length === 2) return { error: { code: "overload", message: "No", isFree: true } };
      if (request.model === "script/two") return sleep(clock, 5000).then(() => ({ calls: [["look"]] }));
      return turnOf(request) > 0
        ? "Done."
        : { parts: [thought, { type: "call", tool: "look", input: {} }], usage: { input: 9, output: 15_000 } };
    };
    const settings = {
      model: ["script/one", "script/two"],
      models: { "script/one": { price: { input: 1, output: 0, cache_write: 1 } } },
    };
    const { finish, asked, clock } = await stage(model, { settings });

    const reserved = (await history((await finish()).run)).filter(({ type }) => type === "budget.reserved");

    expect(reserved.map(({ data }) => data.amount * 1e6 > 15_000)).toEqual([false, true, true]);
  });

  it("does not count the wait against the time limit, and can be cancelled", async () => {
    const { finish, clock } = await stage(spender(2), { settings: PRICED, agent: { limits: { time: "1m" } } });
    const [funded, cancelled] = [await finish({ maxCost: 1 }), await finish({ maxCost: 1 })];
    await clock.advance(120_000, 1);

    await Promise.all([funded.run.fund(5), cancelled.run.cancel()]);

    expect(await clock.until(Promise.all([funded.run.result(), cancelled.run.result()]))).toMatchObject([
      { status: "completed" },
      { status: "cancelled", waiting: [] },
    ]);
  });

  it("keeps no books for a model that is free", async () => {
    const { run } = await (await stage(() => "Done.")).finish({ maxCost: 0 });
    expect((await typesIn(run)).filter((type) => /^budget|completed/.test(type))).toEqual(["agent.completed"]);
  });
});

describe("an unknown price", () => {
  const unknown = { model: "openai/unheard-of" };

  async function withKey(settings: object, agent = {}) {
    const { dir, join } = await stage(({ messages }) => taskOf({ messages }), {
      settings: { ...unknown, ...settings },
      agent,
      files: { ".env": "OPENAI_API_KEY=k" },
    });
    return { dir, ...(await join()) };
  }

  it("is a warning under the default cap, and never zero", async () => {
    const { troupe } = await withKey({});

    expect(await (await troupe.start({ agent: "a", task: "Go." })).result()).toMatchObject({
      status: "completed",
      usage: { cost: null },
      warnings: [expect.stringContaining("The price of openai/unheard-of is unknown")],
    });
  });

  it.each([
    [{ limits: { cost: 5 } }, {}, {}],
    [{}, { limits: { cost: "$2" } }, {}],
    [{}, {}, { maxCost: 1 }],
  ])("is refused under a cap that the user set (%#)", async (settings, agent, options) => {
    const { troupe } = await withKey(settings, agent);
    await expect(troupe.start({ agent: "a", task: "Go.", ...options })).rejects.toThrow("a cost cap cannot hold");
  });

  it("keeps a cap from being set later", async () => {
    const run = await (await withKey({})).troupe.start({ agent: "a", task: "Go." });
    await expect(run.fund(1)).rejects.toThrow("a cost cap cannot hold");
  });

  it("is pointed out when its setting is misspelt", async () => {
    const { troupe } = await withKey({ models: { "openai/unherd-of": { price: 0 }, "openai/gpt-6": { price: 0 } } });
    expect(troupe.warnings).toEqual([expect.stringContaining('Did you mean "openai/unheard-of"?')]);
  });

  it("can be given in the settings", async () => {
    const { troupe } = await withKey({ models: { "openai/*": { price: 0 } } });
    expect(await (await troupe.start({ agent: "a", task: "Go.", maxCost: 1 })).result()).toMatchObject({
      usage: { cost: 0 },
      warnings: [],
    });
  });
});
