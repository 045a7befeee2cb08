import { describe, expect, it, vi } from "vitest";
import { sleep } from "../../infra/clock/port.ts";
import { inTurn, type Respond, turnOf } from "../support/scripted-model.ts";
import { tool } from "../support/troupe.ts";
import { hanging, stage } from "./stage.ts";

const MINUTE = 60_000;
const TWO = { settings: { model: ["script/one", "script/two"] } };
const fails = (code: string, more = {}) => ({ error: { code, message: "No", isFree: true, ...more } });
const firstFails =
  (failure: object, then: Respond = () => "Done."): Respond =>
  (request, signal) =>
    request.model === "script/one" ? failure : then(request, signal);
const twoTurns = inTurn({ calls: [["look"]] }, "Done.");

describe("with another model on the list", () => {
  it.each(["overload", "connection", "rate_limit", "quota"])("%s goes to it at once", async (code) => {
    const { finish, models, clock } = await stage(firstFails(fails(code), twoTurns), TWO);

    expect(await finish()).toMatchObject({ status: "completed" });
    expect([models(), clock.elapsed]).toEqual([["one", "two", "two"], 0]);
  });

  it.each(["auth", "bad_request"])("%s fails fast", async (code) => {
    const { finish, models } = await stage(firstFails(fails(code)), TWO);

    expect(await finish()).toMatchObject({ status: "failed", errorCode: code });
    expect(models()).toEqual(["one"]);
  });

  it("a refusal is not taken to another model", async () => {
    const { finish, models } = await stage(firstFails({ stop: "refused" }), TWO);

    expect(await finish()).toMatchObject({ errorCode: "refusal" });
    expect(models()).toEqual(["one"]);
  });

  it("a short Retry-After is waited out, and the run says until when", async () => {
    const model = vi.fn<Respond>(() => "Back.").mockReturnValueOnce(fails("rate_limit", { retryAfter: 30_000 }));
    const { start, models, clock } = await stage(model, TWO);
    const run = await start();

    await clock.advance(29_000, 5);
    expect(await run.summary()).toMatchObject({
      status: "waiting",
      waiting: [{ kind: "timer", until: "2030-01-01T00:00:30.000Z" }],
    });

    expect(await clock.until(run.result())).toMatchObject({ status: "completed", endedAt: "2030-01-01T00:00:30.000Z" });
    expect(models()).toEqual(["one", "one"]);
  });

  it("a key that stops working in mid-run goes to it", async () => {
    const model: Respond = (request, signal) =>
      request.model === "script/one" && turnOf(request) > 0 ? fails("auth") : twoTurns(request, signal);
    const { finish, models } = await stage(model, { settings: { model: ["script/one", "ollama/two"] } });

    expect(await finish()).toMatchObject({ status: "completed" });
    expect(models()).toEqual(["one", "one", "ollama/two"]);
  });

  it("a model that has no key here is passed over", async () => {
    const { finish, models } = await stage(twoTurns, {
      settings: { model: ["anthropic/claude-sonnet-5-5", "script/two"] },
    });

    expect(await finish()).toMatchObject({
      status: "completed",
      warnings: [expect.stringContaining("ANTHROPIC_API_KEY")],
    });
    expect(models()).toEqual(["two", "two"]);
  });

  it("a broken stand-by does not end a run whose first choice will be back", async () => {
    const model = vi
      .fn<Respond>(() => "Back.")
      .mockReturnValueOnce(fails("quota"))
      .mockReturnValueOnce(fails("bad_request"));
    const { finish, models } = await stage(model, TWO);

    expect(await finish()).toMatchObject({ status: "completed", endedAt: "2030-01-01T00:05:00.000Z" });
    expect(models()).toEqual(["one", "two", "one"]);
  });

  it("a model with no key does not hide the failure of the one that has", async () => {
    const { finish, clock } = await stage(() => fails("bad_request"), {
      settings: { model: ["anthropic/claude-sonnet-5-5", "script/two"] },
    });
    expect([(await finish()).errorCode, clock.elapsed]).toEqual(["bad_request", 0]);
  });

  it("a passing failure does not squeeze a long conversation into a small stand-by", async () => {
    const model: Respond = (request) =>
      asked.length === 20
        ? fails("overload")
        : turnOf(request) < 25
          ? { calls: [["look", { n: turnOf(request) }]] }
          : "Done.";
    const settings = { ...TWO.settings, models: { "script/two": { window: 2000 } } };
    const { finish, models, asked } = await stage(model, {
      settings,
      tools: [tool("look", { readOnly: true, run: () => "x".repeat(900) })],
    });

    expect(await finish()).toMatchObject({ status: "completed" });
    expect(new Set(models())).toEqual(new Set(["one"]));
  });

  it("a third gets its turn, however slowly the first two fail", async () => {
    const model: Respond = (request, signal) => (request.model === "script/three" ? "Done." : hanging(request, signal));
    const { finish, models } = await stage(model, {
      settings: { model: ["script/one", "script/two", "script/three"] },
    });

    expect(await finish()).toMatchObject({ status: "completed", endedAt: "2030-01-01T00:10:00.000Z" });
    expect(models()).toEqual(["one", "two", "three"]);
  });
});

describe("the breaker", () => {
  it("backs off with jitter, opens at the fifth failure, and lets one probe through after five minutes", async () => {
    let failures = 6;
    const { finish, asked } = await stage(() => (failures-- > 0 ? fails("overload") : "Back."));

    expect(await finish()).toMatchObject({ status: "completed" });

    const waits = asked.slice(1).map(({ at }, index) => at - asked[index].at);
    const stretches = waits.slice(0, 4).map((wait, index) => wait / (500 * 2 ** index));

    expect(stretches.every((stretch) => stretch >= 1 && stretch <= 1.5)).toBe(true);
    expect(new Set(stretches).size).toBeGreaterThan(1);
    expect(waits.slice(4)).toEqual([5 * MINUTE, 5 * MINUTE]);
  });

  it("cools for as long as it is told, for every process, and across a restart", async () => {
    const model = vi.fn<Respond>(() => "Back.").mockReturnValueOnce(fails("rate_limit", { retryAfter: 60 * MINUTE }));
    const { start, restart, clock, asked } = await stage(model);
    await start({ id: "first" });
    await clock.advance(1000, 5);

    const troupe = await restart();
    const runs = [await troupe.resume("first"), await start()];
    await clock.advance(1000, 10);

    for (const run of runs) {
      expect(await run.summary()).toMatchObject({
        status: "waiting",
        waiting: [{ kind: "cooldown", until: "2030-01-01T01:00:00.000Z" }],
      });
    }
    expect([(await troupe.state("provider", "script/one"))?.value, asked.length]).toEqual(["cooling", 1]);

    expect(await clock.until(Promise.all(runs.map((run) => run.result())), 3)).toMatchObject([
      { status: "completed" },
      { status: "completed" },
    ]);
    expect((await troupe.state("provider", "script/one"))?.value).toBe("ready");
  });

  it("sends one probe, however many are waiting", async () => {
    const model = vi.fn<Respond>(hanging).mockReturnValueOnce(fails("quota"));
    const { start, clock, asked } = await stage(model);
    await start();
    await clock.advance(1000, 5);

    await Promise.all([start(), start(), start()]);
    await clock.advance(6 * MINUTE, 3);

    expect(asked.map(({ at }) => at)).toEqual([0, 5 * MINUTE]);
  });

  it("closes on the first probe that succeeds, however long that takes", async () => {
    const slow: Respond = () => sleep(clock, 2.5 * MINUTE).then(() => "Back.");
    const { start, clock, asked } = await stage(vi.fn<Respond>(slow).mockReturnValueOnce(fails("quota")));
    const runs = [await start()];
    await clock.advance(1000, 5);
    runs.push(...(await Promise.all([start(), start(), start()])));

    await clock.until(Promise.all(runs.map((run) => run.result())), 3);

    expect(asked.at(-1).at).toBeLessThan(8 * MINUTE);
  });

  it("counts calls that fail together as one failure", async () => {
    let failures = 20;
    const { start, clock } = await stage(() => (failures-- > 0 ? fails("overload") : "Back."));
    const runs = await Promise.all(Array.from({ length: 20 }, () => start()));

    await clock.until(Promise.all(runs.map((run) => run.result())));

    expect(clock.elapsed).toBeLessThan(1000);
  });

  it("gives up on a server that a new run cannot reach, and holds it against nobody", async () => {
    const { finish, asked, troupe } = await stage(() => fails("connection"));

    expect([await finish(), await finish()]).toMatchObject([{ errorCode: "connection" }, { errorCode: "connection" }]);
    expect([asked.length, await troupe().state("provider", "script/one")]).toEqual([10, undefined]);
  });

  it("marks a model whose key was turned down, until a call gets through", async () => {
    const { finish, troupe } = await stage(vi.fn<Respond>(() => "Hello.").mockReturnValueOnce(fails("auth")));
    const states = [];

    for (const _ of [1, 2]) {
      await finish();
      states.push((await troupe().state("provider", "script/one"))?.value);
    }
    expect(states).toEqual(["disabled", "ready"]);
  });
});

it("gives up a call that says nothing within its deadline", async () => {
  const model = vi.fn<Respond>(() => "Back.").mockImplementationOnce(hanging);
  const { finish, asked } = await stage(model, { settings: { providers: { script: { first_token: "20s" } } } });
  const { run } = await finish();

  expect(asked[1].at).toBeGreaterThanOrEqual(20_500);
  expect((await run.agentRuns())[0].errors).toMatchObject([
    { code: "timeout", message: expect.stringContaining("20s") },
  ]);
});

it("does not sleep past its time limit", async () => {
  const { finish, clock } = await stage(() => fails("quota"), { agent: { limits: { time: "1m" } } });
  expect([(await finish()).errorCode, clock.elapsed]).toEqual(["timeout", 0]);
});

it("counts tokens across a restart", async () => {
  const model: Respond = (request, signal) =>
    asked.length === 2 ? hanging(request, signal) : { calls: [["look"]], usage: { input: 400, output: 100 } };
  const { start, restart, clock, asked } = await stage(model, { agent: { limits: { tokens: 1000 } } });
  await start({ id: "r" });
  await clock.advance(1, 10);

  const { error, usage } = await (await (await restart()).resume("r")).result();

  expect([error, usage.input + usage.output]).toEqual([expect.stringContaining("limit of 1000 tokens"), 1000]);
});
