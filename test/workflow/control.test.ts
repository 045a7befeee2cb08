import { describe, expect, it, vi } from "vitest";
import { hanging } from "../agent/stage.ts";
import { project } from "../support/folder.ts";
import { taskOf } from "../support/scripted-model.ts";
import { heldTool, open, seen, tool } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";
import { outcome, say, stage } from "./stage.ts";

const failing = (times: number, options = {}) => {
  const keys: string[] = [];
  const run = (_input: unknown, { key }: { key: string }) => {
    if (keys.push(key) <= times) throw new Error("Not yet.");
    return "done";
  };
  return { keys, definition: tool("flaky", { run, ...options }) };
};

describe("if", () => {
  it.each([
    ["{{ input.n > 3 }}", "ran"],
    ["input.n > 3 and input.word == 'yes'", "ran"],
    ["input.n > 9", null],
    ["input.none", null],
    ["input.zero", null],
    ["input.empty", null],
    [false, null],
  ])("%s gives %s, and the steps that need it run either way", async (condition, expected) => {
    const steps = { a: say("ran", { if: condition }), b: say("{{ steps.a.output }}", { needs: "a" }) };
    const input = { n: 5, word: "yes", none: [], zero: 0, empty: "" };

    expect((await outcome({ steps }, { input })).output).toEqual({ a: expected, b: expected });
  });

  it("fails on a misspelt name, which would otherwise skip the step", async () => {
    const { error } = await outcome({ steps: { a: say(1, { if: "input.amuont > 3" }) } }, { input: { amount: 5 } });
    expect(error).toMatch(/undefined variable: input\.amuont/);
  });
});

describe("for_each", () => {
  it("gives the outputs in the list's order, and holds to the concurrency", async () => {
    const held = heldTool("held");
    const each = { tool: "held", for_each: "{{ input }}", with: { item: "{{ item }}", index: "{{ index }}" } };
    const { run } = await stage({ concurrency: 2, steps: { each } }, { tools: [held.definition], input: [..."abc"] });

    await held.call(1);
    await settle();
    expect(held.calls).toHaveLength(2);

    for (const [index, item] of [..."bca"].entries()) {
      await held.call(Math.min(index + 1, 2));
      const call = held.calls.find(({ input }) => input.item === item);
      call?.finish(call.input);
    }
    expect((await run.result()).output).toEqual({ each: [..."abc"].map((item, index) => ({ item, index })) });
    expect(new Set(held.calls.map(({ key }) => key)).size).toBe(3);
  });

  it.each([
    [{ for_each: [] }, []],
    [{ for_each: [1, 2, 3], if: "item != 2" }, [1, null, 3]],
    [{ for_each: "{{ input.absent }}", if: false }, null],
    [{ for_each: ["{{ input.a }}", "b"] }, ["{{ x }}", "b"]],
  ])("%j gives %j", async (fields, expected) => {
    const { output } = await outcome({ steps: { a: say("{{ item }}", fields) } }, { input: { a: "{{ x }}" } });
    expect(output).toEqual({ a: expected });
  });

  it.each([
    ["abc", /gave "abc", which is not a list/],
    [Array(100_001).fill(0), /100001 items, and the limit is 100000/],
  ])("refuses what it cannot go through (%#)", async (input, error) => {
    expect((await outcome({ steps: { a: say(1, { for_each: "{{ input }}" }) } }, { input })).error).toMatch(error);
  });

  it("gives each item its own agent", async () => {
    const steps = { a: { agent: "parrot", task: "Greet {{ item }}", for_each: ["x", "y"] } };
    expect((await outcome({ steps })).output).toEqual({ a: ["Greet x", "Greet y"] });
  });
});

describe("sleep", () => {
  it("says until when, needs no process meanwhile, and keeps its time across a crash", async () => {
    const steps = { nap: { sleep: "{{ input.time }}" }, after: say("awake", { needs: "nap" }) };
    const { run, clock, crash, join } = await stage({ steps }, { input: { time: "10s" } });
    await settle();

    expect(await run.summary()).toMatchObject({
      status: "waiting",
      waiting: [{ kind: "timer", id: "r/nap", until: "2030-01-01T00:00:10.000Z" }],
    });

    await clock.advance(6000);
    await crash();
    const resumed = await (await join()).troupe.resume("r");
    expect(await clock.until(resumed.result())).toMatchObject({ endedAt: "2030-01-01T00:00:10.000Z", waiting: [] });
  });

  it.each(["cancel", "failure"])("is cut short by a %s", async (cause) => {
    const other = cause === "failure" ? { tool: "broken" } : say(1);
    const { run, finish, clock } = await stage({ steps: { nap: { sleep: "3d" }, other } });

    if (cause === "cancel") await run.cancel();
    expect((await finish()).status).toBe(cause === "cancel" ? "cancelled" : "failed");
    expect(clock.elapsed).toBe(0);
  });
});

describe("retry", () => {
  it("waits twice as long each time, and keeps the idempotency key", async () => {
    const flaky = failing(2);
    const steps = { a: { tool: "flaky", retry: { times: 2, wait: "3s" } } };
    const { finish, clock } = await stage({ steps }, { tools: [flaky.definition] });

    expect([(await finish()).output, clock.elapsed]).toEqual([{ a: "done" }, 9000]);
    expect([flaky.keys.length, new Set(flaky.keys).size]).toEqual([3, 1]);
  });

  it("gives up after its last try", async () => {
    const flaky = failing(9);
    const { error } = await outcome({ steps: { a: { tool: "flaky", retry: 1 } } }, { tools: [flaky.definition] });
    expect([error, flaky.keys.length]).toEqual(['Step "a" failed: Not yet.', 2]);
  });

  it("never repeats a call whose outcome is unknown, or one that was denied", async () => {
    const [pay, ask] = [heldTool("pay"), failing(0, { approval: true })];
    const steps = { a: { tool: "pay", retry: 3 }, b: { tool: "flaky", retry: 3 } };
    const { run, crash, join, clock } = await stage(
      { on_failure: "continue", steps },
      { tools: [pay.definition, ask.definition] },
    );

    await Promise.all([pay.call(), seen(run, "approval.requested")]);
    await run.deny();
    await crash();

    const { waiting } = await clock.until((await (await join()).troupe.resume("r")).result());
    expect([waiting.map(({ kind }) => kind), pay.calls.length, ask.keys.length]).toEqual([["unknown"], 1, 0]);
  });

  it.each([
    ["an agent", { agent: "payer", task: "Pay" }],
    ["a workflow", { workflow: "inner" }],
  ])("of %s asks before it pays a second time", async (_name, step) => {
    const pay = vi.fn(() => "paid");
    const files = {
      "agents/payer.yaml": { instructions: "Pay.", tools: "pay", limits: { turns: 1 } },
      "workflows/inner.yaml": { steps: { pay: { tool: "pay" }, end: { tool: "broken", needs: "pay" } } },
    };
    const options = { files, tools: [tool("pay", { run: pay })], model: () => ({ calls: [["pay"]] }) };
    const { waiting } = await outcome({ steps: { a: { ...step, retry: 1 } } }, options);

    expect(waiting).toMatchObject([{ kind: "approval", run: "r/a~2", reason: expect.stringMatching(/already made/) }]);
    expect(pay).toHaveBeenCalledOnce();
  });
});

describe("timeout", () => {
  it("fails a safe call, and leaves an unsafe one unknown", async () => {
    const tools = [heldTool("look", { readOnly: true }).definition, heldTool("pay").definition];
    const run = (name: string) => outcome({ steps: { a: { tool: name, timeout: "2s" } } }, { tools });

    expect(await run("look")).toMatchObject({ errorCode: "timeout", error: expect.stringMatching(/within 2s/) });
    expect((await run("pay")).waiting).toMatchObject([{ kind: "unknown" }]);
  });

  it("stops an agent's stream, and the next try is told why", async () => {
    const model = vi.fn(taskOf).mockImplementationOnce(hanging as never);
    const steps = { a: { agent: "parrot", task: "Go", timeout: "5s", retry: 1 } };
    const { finish, clock } = await stage({ steps }, { model });

    expect((await finish()).output).toEqual({ a: expect.stringMatching(/^Go\n.*did not finish within its timeout/s) });
    expect(clock.elapsed).toBe(6000);
  });

  it("cancels a nested workflow", async () => {
    const files = { "workflows/inner.yaml": { steps: { nap: { sleep: "1h" } } } };
    const { finish, run } = await stage({ steps: { a: { workflow: "inner", timeout: "3s" } } }, { files });

    expect((await finish()).errorCode).toBe("timeout");
    expect((await run.agentRuns()).map(({ status }) => status)).toEqual(["failed", "cancelled"]);
  });
});

describe("a failure", () => {
  const steps = {
    bad: { tool: "broken" },
    after: say(1, { needs: "bad" }),
    last: say(2, { needs: ["after", "nap"] }),
    nap: { sleep: "1s" },
    apart: say(3, { needs: "nap" }),
  };

  it("with continue, skips only what needs it, and keeps the other results", async () => {
    const { finish, dataOf } = await stage({ on_failure: "continue", steps });

    expect(await finish()).toMatchObject({ status: "failed", error: 'Step "bad" failed: It broke.' });
    expect((await finish()).output).toEqual({ nap: null, apart: 3 });
    expect(await dataOf("workflow.step.skipped")).toEqual(
      ["after", "last"].map((step) => ({ step, because: "needs" })),
    );
  });

  it("of one item, with continue, lets the other items finish", async () => {
    const run = vi.fn(({ n }) => (n === 1 ? Promise.reject(new Error("No.")) : n));
    const each = { tool: "some", for_each: [1, 2, 3], with: { n: "{{ item }}" } };
    const workflow = { on_failure: "continue", concurrency: 1, steps: { each, after: say(1, { needs: "each" }) } };

    const summary = await outcome(workflow, { tools: [tool("some", { run })] });
    expect([summary.error, summary.output, run.mock.calls.length]).toEqual(['Step "each[0]" failed: No.', {}, 3]);
  });

  it("of an optional step gives null, and a warning", async () => {
    expect(await outcome({ steps: { ...steps, bad: { tool: "broken", optional: true } } })).toMatchObject({
      output: { bad: null, last: 2 },
      warnings: [expect.stringMatching(/optional step "bad" failed.*It broke/)],
    });
  });

  const YES = { json: { approve: true, severity: "none", confidence: "high", reason: "Fine." } };
  const PLAN = { json: { summary: "Another way.", steps: [{ id: "x", task: "Look.", tools: ["echo"] }] } };
  const planner = ({ agent }: { agent: string }) => ({ planner: PLAN, security: YES })[agent] ?? `${agent} here`;

  it("with replan, hands what is left to a plan that has only the workflow's tools", async () => {
    const workflow = { on_failure: "replan", steps: { first: say("kept"), bad: { tool: "broken", needs: "first" } } };
    const { finish, requests } = await stage(workflow, { model: planner });

    expect(await finish()).toMatchObject({ status: "completed", output: "reporter here" });
    expect(taskOf(requests[0])).toMatch(/kept.*It broke/s);
    expect(taskOf(requests[0])).not.toContain("shell");
  });

  it("with replan, stays a failure if a person denied the step", async () => {
    const tools = [tool("pay", { approval: true })];
    const { run, finish, requests } = await stage({ on_failure: "replan", steps: { a: { tool: "pay" } } }, { tools });

    await finish();
    await run.deny();
    expect([(await finish()).errorCode, requests]).toEqual(["denied", []]);
  });
});

describe("input", () => {
  const typed = {
    input: { order: "string", to: "string[]?", count: { type: "integer", default: 3 } },
    steps: { a: say("{{ input }}") },
    output: "{{ steps.a.output }}",
  };

  it("gets its defaults, and the same input still attaches to the run", async () => {
    const { finish, troupe } = await stage(typed, { input: { order: "9" } });

    expect((await finish()).output).toEqual({ order: "9", to: null, count: 3 });
    expect((await troupe.start({ id: "r", workflow: "w", input: { order: "9" } })).id).toBe("r");
  });

  it.each([
    [{}, /"order" is missing/],
    [{ order: 9 }, /"order": expected string/],
    [{ order: "9", cuont: 1 }, /unknown key "cuont"\. Did you mean "count"/],
  ])("%j is refused before anything is recorded", async (input, error) => {
    const { troupe } = await open(project({ "workflows/w.yaml": { ...typed, steps: { a: { sleep: "1s" } } } }));

    await expect(troupe.start({ workflow: "w", input })).rejects.toMatchObject({
      code: "invalid",
      message: expect.stringMatching(error),
    });
    expect(await troupe.runs()).toEqual([]);
  });

  it("of a nested workflow is checked too, at any depth", async () => {
    const files = {
      "workflows/typed.yaml": typed,
      "workflows/middle.yaml": { steps: { b: { workflow: "typed", with: { order: "{{ input.id }}" } } } },
    };
    const run = (id: unknown) => outcome({ steps: { a: { workflow: "middle", with: { id } } } }, { files });

    expect((await run("9")).output).toEqual({ a: { b: { order: "9", to: null, count: 3 } } });
    expect((await run(9)).error).toMatch(/input of workflow "typed" does not fit: "order": expected string/);
  });
});
