// The clock stands still in these tests, so no recovery here waits for a timeout.
import { describe, expect, it, vi } from "vitest";
import { agent } from "../../actors/agent/actor.ts";
import { Problem } from "../../commands/problem.ts";
import { lockPresence } from "../../infra/presence/locks.ts";
import { project } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { heldTool, open, seen, tool, typesIn } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";

/** A presence that suspects every host but its own. */
function doubting(dir: string) {
  const presence = lockPresence(`${dir}/.troupe/hosts`);
  return { ...presence, check: (host: string) => (host === presence.host ? "alive" : "suspect") };
}

const FILES = {
  "workflows/pay.yaml": {
    steps: { before: { tool: "look" }, pay: { tool: "charge", needs: ["before"], with: { cents: 10 } } },
    output: "{{ steps.pay.output }}",
  },
  "agents/payer.yaml": { instructions: "Pay.", tools: ["charge"] },
};
const model = inTurn({ calls: [["charge", { cents: 10 }]] }, "Paid.");

/** Starts a run, kills its process in the middle of `charge`, and starts another process. */
async function crashInCharge(options: Parameters<typeof heldTool>[1] = {}, start: object = { workflow: "pay" }) {
  const dir = project(FILES);
  const look = vi.fn(() => "seen");
  const charge = heldTool("charge", options);
  const restart = () => open(dir, { model, plugins: [charge.definition, tool("look", { run: look })] });

  const first = await restart();
  await first.troupe.start({ id: "r", ...start } as never);
  await charge.call();
  await first.crash();

  return { ...(await restart()), restart, dir, look, charge };
}

it("shows a run as interrupted, and starts no work for a reader", async () => {
  const { troupe, charge, clock } = await crashInCharge({ repeat: "safe" });

  expect((await (await troupe.find("r")).result()).status).toBe("interrupted");
  await clock.advance(5000);

  expect(await troupe.runs()).toMatchObject([{ id: "r", status: "interrupted" }]);
  expect(charge.calls).toHaveLength(1);
});

it("runs a safe call again with the same key, and no recorded step again", async () => {
  const { troupe, charge, look } = await crashInCharge({ repeat: "safe" });

  const run = await troupe.resume("r");
  (await charge.call(1)).finish("paid");

  expect(await run.result()).toMatchObject({ status: "completed", output: "paid" });
  expect(charge.calls[1].key).toBe(charge.calls[0].key);
  expect(look).toHaveBeenCalledOnce();
});

it("gives the same step of the same run id in another folder another key", async () => {
  const [one, other] = [await crashInCharge(), await crashInCharge()];
  expect(one.charge.calls[0].key).not.toBe(other.charge.calls[0].key);
});

it("waits on an unknown outcome, and neither charges again nor tells the model that it failed", async () => {
  const { troupe, charge, requests } = await crashInCharge({}, { agent: "payer", task: "Pay" });
  const run = await troupe.resume("r");

  const { status, waiting } = await run.result();
  expect({ status, waiting }).toEqual({
    status: "waiting",
    waiting: [{ id: expect.any(String), kind: "unknown", run: "r", tool: "charge", input: { cents: 10 } }],
  });
  expect(requests).toEqual([]);
  await expect(run.approve(waiting[0].id)).rejects.toThrow(/unknown outcome\. Resolve it/);

  await run.resolve(undefined, { as: "done", output: { receipt: 7 } });
  expect((await run.result()).status).toBe("completed");
  expect(requests[0].messages.at(-1)).toEqual({ role: "tool", results: [{ output: { receipt: 7 }, failed: false }] });
  expect(charge.calls).toHaveLength(1);
});

it("fails the step when a person says that the call failed", async () => {
  const run = await (await crashInCharge()).troupe.resume("r");
  await run.result();
  await run.resolve(undefined, { as: "failed" });

  expect(await run.result()).toMatchObject({
    status: "failed",
    error: 'Step "pay" failed: A person confirmed that this call failed.',
  });
});

it("retries with the same key when a person asks, and asks afresh if that is lost too", async () => {
  const { troupe, charge, crash, restart } = await crashInCharge();
  const run = await troupe.resume("r");
  const [first] = (await run.result()).waiting;

  await run.resolve(first.id, { as: "retry" });
  expect((await charge.call(1)).key).toBe(charge.calls[0].key);
  await crash();

  const again = await (await restart()).troupe.resume("r");
  const [second] = (await again.result()).waiting;
  expect(second.id).not.toBe(first.id);
  await expect(again.resolve(first.id, { as: "retry" })).rejects.toThrow(/already been decided/);
});

it("lets the tool's own check settle a lost call as done", async () => {
  const check = vi.fn((_input, { key }) => ({ found: key }));
  const { troupe, charge } = await crashInCharge({ check });

  expect(await (await troupe.resume("r")).result()).toMatchObject({
    status: "completed",
    output: { found: charge.calls[0].key },
  });
  expect(charge.calls).toHaveLength(1);
});

it.each([
  ["finds nothing", () => null],
  ["throws", () => Promise.reject(new Error("the bank is down"))],
])("leaves it to a person when the check %s", async (_name, check) => {
  const run = await (await crashInCharge({ check })).troupe.resume("r");
  expect((await run.result()).waiting).toMatchObject([{ kind: "unknown" }]);
});

it("gives up on a safe call that has killed ten processes", async () => {
  let system = await crashInCharge({ repeat: "safe" });

  for (let attempt = 1; attempt < 10; attempt++) {
    await system.troupe.resume("r");
    await system.charge.call(attempt);
    await system.crash();
    system = { ...system, ...(await system.restart()) };
  }

  expect((await (await system.troupe.resume("r")).result()).error).toMatch(/died 10 times/);
});

it("keeps a run whose tool has gone missing, and says what it needs", async () => {
  const { dir, troupe, charge } = await crashInCharge({ repeat: "safe" });

  const without = await open(dir);
  await expect((await without.troupe.resume("r")).result()).rejects.toThrow(/There is no tool "charge"/);

  const run = await troupe.resume("r");
  (await charge.call(1)).finish("paid");
  expect((await run.result()).status).toBe("completed");
});

it("runs a long unsafe call once, while another process looks on", async () => {
  const dir = project(FILES);
  const charge = heldTool("charge", { timeout: "2h" });
  const plugins = [charge.definition, tool("look")];

  const run = await (await open(dir, { plugins })).troupe.start({ id: "r", workflow: "pay" });
  const call = await charge.call();

  const other = await open(dir, { plugins, drives: "all" });
  await other.troupe.resume("r");
  await other.clock.advance(600_000, 2);
  expect((await run.summary()).status).toBe("running");

  call.finish("paid");
  expect((await run.result()).status).toBe("completed");
  expect(charge.calls).toHaveLength(1);
});

it("lets a host that was given up for dead settle the unknown outcome", async () => {
  const dir = project(FILES);
  const charge = heldTool("charge");
  const plugins = [charge.definition, tool("look")];

  const run = await (await open(dir, { plugins })).troupe.start({ id: "r", workflow: "pay" });
  const call = await charge.call();

  const presence = doubting(dir);
  const doubter = await open(dir, { plugins, adapters: { presence } });
  await doubter.troupe.resume("r");
  await seen(run, "outcome.unknown");

  call.finish("paid");
  expect(await run.result({ until: "end" })).toMatchObject({ status: "completed", output: "paid", waiting: [] });
});

it("takes an unsafe call that outlasts its timeout as unknown, and a safe one as failed", async () => {
  for (const [repeat, status] of [
    ["never", "waiting"],
    ["safe", "failed"],
  ] as const) {
    const charge = heldTool("charge", { repeat, timeout: "5s" });
    const { troupe, clock } = await open(project(FILES), { plugins: [charge.definition, tool("look")] });

    expect((await clock.until((await troupe.start({ workflow: "pay" })).result())).status).toBe(status);
    expect(charge.calls[0].signal.aborted).toBe(true);
  }
});

it("closes only when an unsafe call is on disk, and starts nothing meanwhile", async () => {
  const dir = project(FILES);
  const charge = heldTool("charge");
  const first = await open(dir, { model, plugins: [charge.definition] });
  await first.troupe.start({ id: "r", agent: "payer", task: "Pay" });
  const call = await charge.call();

  const closed = vi.fn();
  const closing = first.troupe.close().then(closed);
  await settle();
  expect([closed.mock.calls, call.signal.aborted]).toEqual([[], false]);

  call.finish("paid");
  await closing;
  expect(first.requests).toHaveLength(1);

  const run = await (await open(dir, { model, plugins: [charge.definition] })).troupe.resume("r");
  expect((await run.result()).output).toBe("Paid.");
  expect(await typesIn(run)).not.toContain("outcome.unknown");
});

it("does not count an orderly close against a safe call", async () => {
  const dir = project(FILES);
  const charge = heldTool("charge", { repeat: "safe" });

  for (let attempt = 0; attempt < 12; attempt++) {
    const { troupe } = await open(dir, { plugins: [charge.definition, tool("look")] });
    await troupe.start({ id: "r", workflow: "pay" });
    const call = await charge.call(attempt);

    await troupe.close();
    expect(call.signal.aborted).toBe(true);
  }
});

it("holds a result while the disk is full, and records it once there is room", async () => {
  const charge = heldTool("charge");
  const { troupe, log, clock } = await open(project(FILES), { plugins: [charge.definition, tool("look")] });
  const run = await troupe.start({ workflow: "pay" });
  const call = await charge.call();

  const full = vi.spyOn(log, "append").mockRejectedValue(new Problem("storage", "the disk is full"));
  const result = run.result();
  call.finish("paid");
  await expect(result).rejects.toThrow("the disk is full");

  full.mockRestore();
  expect(await clock.until(run.result())).toMatchObject({ status: "completed", output: "paid" });
});

it("takes a lost call as unknown when its tool is no longer marked safe", async () => {
  const { dir } = await crashInCharge({ repeat: "safe" });
  const charge = heldTool("charge");
  const run = await (await open(dir, { plugins: [charge.definition] })).troupe.resume("r");

  expect((await run.result()).waiting).toMatchObject([{ kind: "unknown" }]);
  expect(charge.calls).toEqual([]);
});

it("keeps the answer that an unsafe call gives just after its timeout", async () => {
  const charge = heldTool("charge", { timeout: "5s" });
  const { troupe, clock } = await open(project(FILES), { plugins: [charge.definition, tool("look")] });
  const run = await troupe.start({ workflow: "pay" });

  const call = await charge.call();
  await clock.advance(6000);
  call.finish("paid");

  expect(await run.result()).toMatchObject({ status: "completed", output: "paid" });
});

it("does not wake an interrupted run for a start that it refuses", async () => {
  const { troupe, clock, charge } = await crashInCharge({ repeat: "safe" });

  await expect(troupe.start({ id: "r", workflow: "pay", input: { other: 1 } })).rejects.toThrow(/another input/);
  await clock.advance(2000);

  expect(charge.calls).toHaveLength(1);
});

it("lets another process take a safe call while the first is still closing", async () => {
  const dir = project(FILES);
  const [charge, look] = [heldTool("charge"), heldTool("look", { repeat: "safe" })];
  const options = { model, plugins: [charge.definition, look.definition] };

  const first = await open(dir, options);
  await first.troupe.start({ agent: "payer", task: "Pay" });
  await first.troupe.start({ id: "r", workflow: "pay" });
  await Promise.all([charge.call(), look.call()]);
  void first.troupe.close();
  await settle();

  await (await open(dir, options)).troupe.resume("r");
  expect((await look.call(1)).key).toBe(look.calls[0].key);
});

describe("a quarantined run", () => {
  /** Its child's next call is waiting when code that fails on any reply takes it up. */
  async function quarantined() {
    const dir = project({ ...FILES, "workflows/w.yaml": { steps: { a: { agent: "payer", task: "Pay" } } } });
    const charge = vi.fn();
    const system = await open(dir, { model, plugins: [tool("charge", { run: charge })] });

    const proceed = agent.proceed;
    const bug = vi.spyOn(agent, "proceed").mockImplementation((state, moment) => {
      if (state.value === "reading") throw new Error("a bug");
      return proceed?.(state, moment) ?? [];
    });

    const run = await system.troupe.start({ id: "r", workflow: "w" });
    expect(await run.result()).toMatchObject({ status: "quarantined", error: expect.stringMatching(/"r\/a".*a bug/) });
    bug.mockRestore();
    return { ...system, run, charge };
  }

  it("goes on when it is resumed on code that fits", async () => {
    const { troupe, charge } = await quarantined();

    expect((await (await troupe.resume("r")).result()).status).toBe("completed");
    expect(charge).toHaveBeenCalledOnce();
  });

  it("does not forget a cancel that came meanwhile", async () => {
    const { troupe, run, charge, requests, clock } = await quarantined();
    await run.cancel();
    await settle();

    expect((await clock.until((await troupe.resume("r")).result())).status).toBe("cancelled");
    expect([charge.mock.calls.length, requests.length]).toEqual([0, 1]);
  });
});

describe("a host that was wrongly taken for dead", () => {
  async function deposed() {
    const dir = project(FILES);
    const charge = heldTool("charge", { repeat: "safe" });
    const plugins = [charge.definition, tool("look")];
    const presence = () => doubting(dir);

    const first = await open(dir, { plugins });
    await first.troupe.start({ id: "r", workflow: "pay" });
    await charge.call();

    const doubt = async () => {
      const system = await open(dir, { plugins, adapters: { presence: presence() } });
      return { ...system, run: await system.troupe.resume("r") };
    };

    const second = await doubt();
    await charge.call(1);
    return { first, second, charge, doubt };
  }

  it("cannot fail the call that another host is now running", async () => {
    const { second, charge } = await deposed();

    charge.calls[0].fail(new Error("too late"));
    await settle();
    charge.calls[1].finish("paid");

    expect(await second.run.result()).toMatchObject({ status: "completed", output: "paid" });
  });

  it("cannot give back the call that another host is now running", async () => {
    const { first, second } = await deposed();
    await first.troupe.close();

    expect((await second.log.read("r", 0)).at(-1)?.changes).toEqual([
      ["lose", "pay"],
      ["start", "pay"],
    ]);
  });

  it("can still finish it", async () => {
    const { second, charge } = await deposed();
    charge.calls[0].finish("paid by the first");

    expect((await second.run.result()).output).toBe("paid by the first");
  });

  it("leaves its successor a second before a third host may doubt that one too", async () => {
    const { charge, doubt } = await deposed();
    const { clock } = await doubt();

    await clock.advance(900);
    expect(charge.calls).toHaveLength(2);
    await clock.advance(600);
    expect(charge.calls).toHaveLength(3);
  });

  it("does not leave it hours, though the third host's clock is that far behind", async () => {
    const { second, charge, doubt } = await deposed();

    // Left alive, it would doubt the third in turn, whenever it happened to hear of the takeover.
    await second.crash();
    const { clock } = await doubt();

    const start = clock.now();
    vi.spyOn(clock, "now").mockImplementation(() => start - 3_600_000 + clock.elapsed);
    await clock.advance(1500);
    expect(charge.calls).toHaveLength(3);
  });
});
