// What a fork, an import or an export must never do.
import { describe, expect, it, vi } from "vitest";
import { assign, createMachine, defineActor, z } from "../../services/system/index.ts";
import { project } from "../support/folder.ts";
import { inTurn, type Respond, taskOf } from "../support/scripted-model.ts";
import { heldTool, history, open, seen, tool } from "../support/troupe.ts";
import { recorded, stage } from "./stage.ts";

const DAY = 86_400_000;
const CLERK = { "agents/clerk.yaml": { instructions: "Pay.", tools: ["pay"], limits: { time: "2m" } } };
const START = { id: "r", agent: "clerk", task: "5" };

/** It pays each sum in its task, one to a turn. */
const payer: Respond = (request, signal) => {
  const calls = (request.instructions === "Pay 6 too." ? "5 6" : taskOf(request))
    .split(" ")
    .map((cents) => ({ calls: [["pay", { cents: Number(cents) }]] as [string, object][] }));
  return inTurn(...calls, "Paid.")(request, signal);
};

async function clerk(options: Parameters<typeof tool>[1] = {}, files = {}) {
  const pay = vi.fn(() => `receipt ${pay.mock.calls.length}`);
  const plugins = [tool("pay", { run: pay, undo: () => {}, ...options })];
  const system = await open(project({ ...CLERK, ...files }), { plugins, model: payer });
  const numberOf = async (type: string) =>
    (await history(await system.troupe.find("r"))).findIndex((event) => event.type === type) + 1;

  return { ...system, pay, numberOf };
}

describe("a fork", () => {
  it("does not make a call that the original has under way, until a person says so", async () => {
    const pay = heldTool("pay");
    const { troupe } = await open(project(CLERK), { plugins: [pay.definition], model: payer });
    const run = await troupe.start(START);
    await pay.call();

    const fork = await run.fork({ at: 1, calls: "allow" });
    expect(await fork.result()).toMatchObject({ waiting: [{ kind: "unknown", tool: "pay" }] });
    expect(pay.calls).toHaveLength(1);

    await fork.resolve(undefined, { as: "retry" });
    (await pay.call(1)).finish("again");
    expect(await fork.result()).toMatchObject({ status: "completed" });
  });

  it("is lent each recorded call once, and says which results were lent", async () => {
    const { troupe, pay } = await clerk();
    const run = await troupe.start(START);
    await run.result();

    const fork = await run.fork({ at: 1, message: "5 5", calls: "allow" });
    await fork.result();

    const results = (await history(fork)).filter(({ type }) => type === "agent.tool.completed");
    expect(results.map(({ data, isCopy }) => [data.output, isCopy])).toEqual([
      ["receipt 1", true],
      ["receipt 2", undefined],
    ]);
    expect(pay).toHaveBeenCalledTimes(2);
  });

  it.each(["ask", "allow"] as const)("with calls: %s has no use of the original's always", async (calls) => {
    const { troupe, pay, numberOf } = await clerk({ approval: true });
    const run = await troupe.start(START);
    await run.result();
    await run.approve(undefined, { always: true });
    await run.result();

    const fork = await run.fork({ at: await numberOf("agent.tool.completed"), calls, instructions: "Pay 6 too." });
    expect(await fork.result()).toMatchObject({ waiting: [{ kind: "approval", input: { cents: 6 } }] });
    expect(pay.mock.calls.filter(([input]) => input.cents === 6)).toEqual([]);
  });

  it("does not repeat a call on the original's approval", async () => {
    const { troupe, pay, numberOf } = await clerk({ approval: true });
    const run = await troupe.start(START);
    await run.result();
    await run.approve();
    await run.result();

    const fork = await run.fork({ at: await numberOf("approval.granted"), calls: "repeat" });
    expect(await fork.result()).toMatchObject({ waiting: [{ kind: "approval" }] });
    expect(pay).toHaveBeenCalledOnce();
  });

  it("counts the time since its original toward no limit, timeout or expiry", async () => {
    const steps = {
      gate: { approval: "Go?", timeout: "1h" },
      pay: { agent: "clerk", task: "5", needs: ["gate"], timeout: "5m" },
    };
    const { troupe, clock, numberOf } = await clerk({}, { "workflows/w.yaml": { steps } });
    const run = await troupe.start({ id: "r", workflow: "w" });
    await run.result();
    await run.approve();
    await run.result();
    await clock.jump(30 * DAY);

    const asking = await run.fork({ at: await numberOf("approval.requested") });
    await clock.advance(1000);
    expect(await asking.summary()).toMatchObject({ waiting: [{ kind: "approval" }] });

    const working = await run.fork({ at: await numberOf("agent.turn.started") });
    const { status, startedAt } = await working.result();
    expect([status, Date.parse(startedAt)]).toEqual(["completed", clock.now()]);
    expect(await troupe.checkReplay(working.id)).toMatchObject({ divergence: null });
  });

  it("does not bring back a run that is erased while it is being made", async () => {
    const { troupe, log } = await clerk();
    const run = await troupe.start(START);
    await run.result();

    const { append } = log;
    vi.spyOn(log, "append").mockImplementationOnce(async (...given) => {
      await troupe.forget("r");
      return append(...given);
    });

    await expect(run.fork({ at: 2, id: "f" })).rejects.toThrow("was forgotten");
    expect(await log.readAll("", { root: "f" })).toMatchObject([{ events: [{ type: "actor.erased" }] }]);
  });
});

describe("an import", () => {
  it("cannot undo calls that were made elsewhere", async () => {
    const { troupe } = await recorded("agent");
    const copy = await troupe.import(await troupe.recording("r"), { id: "copy" });

    expect((await (await copy.undo()).result()).output).toMatchObject({ undone: [] });
  });

  it("of an unfinished run is refused over itself, under another id, or redacted", async () => {
    const { troupe } = await clerk({ approval: true });
    const run = await troupe.start(START);
    await run.result();

    const recording = await troupe.recording("r");
    await expect(troupe.import(recording)).rejects.toThrow("already names another run");
    await expect(troupe.import(recording, { id: "other" })).rejects.toThrow("other idempotency keys");
    expect((await run.summary()).status).toBe("waiting");

    const elsewhere = (await stage()).troupe;
    const redacted = await elsewhere.readRecording(recording.export({ redact: true }));
    await expect(elsewhere.import(redacted)).rejects.toThrow("masked values");
  });
});

it("redaction reaches a fork's instructions, keys, numbers and names over two lines, and the check still passes", async () => {
  const result = { "bob@example.com": "Ann\nSmith", card: 4242424242424242 };
  const files = { "agents/clerk.yaml": { instructions: "You work for Acme.", tools: ["pay"] } };
  const { troupe } = await clerk({ run: () => result }, files);

  const run = await troupe.start(START);
  await run.result();
  await (await run.fork({ id: "f", at: 1, instructions: "Serve Ann Smith, ann@example.com." })).result();

  const linesOf = async (id: string) => [...(await troupe.recording(id)).export({ hide: ["Ann Smith", "Acme"] })];
  expect((await linesOf("f")).join()).not.toMatch(/Smith|example\.com|42424242|Acme/);
  expect((await (await troupe.readRecording(await linesOf("r"))).check()).divergence).toBeNull();
});

it.each([
  [false, 1],
  [true, 0],
])("an actor with keepsInputs: %s leaves %i decision unchecked", async (keepsInputs, unchecked) => {
  const door = defineActor({
    kind: "door",
    events: { "door.opened": z.object({ who: z.string() }) },
    commands: { "door.open": z.object({ who: z.string(), password: z.string().optional() }) },
    machine: createMachine({ context: { count: 0 }, on: { "door.opened": { actions: assign({ count: 1 }) } } }),
  }).with({ keepsInputs, decide: (_state, { data: { who } }) => [{ type: "door.opened", data: { who } }] });

  const { troupe, log } = await open(project(), { plugins: [door] });
  await troupe.send({ type: "door.open", to: "d", data: { who: "ann", password: "hunter2" } });
  await troupe.send({ type: "door.open", to: "d", data: { who: "bob" } });
  await seen(troupe, "door.opened");

  expect(JSON.stringify(await log.readAll("")).includes("hunter2")).toBe(keepsInputs);
  expect(await troupe.checkReplay("door:d")).toMatchObject({ divergence: null, unchecked });
});
