import { describe, expect, it } from "vitest";
import { callTool } from "../../actors/calls/call-tool.ts";
import { errand } from "../support/actors.ts";
import { folder } from "../support/folder.ts";
import { collect, heldTool, open, seen, typesIn } from "../support/troupe.ts";
import { recorded, STARTS, stage } from "./stage.ts";

const START = { type: "errand.start", to: "e", data: {} };

/** An errand that was left with `before` open, on a host whose code now wants `after`. */
async function redeployed(before: object, after: object, isBegun = false) {
  const dir = folder();
  const pay = heldTool("pay");
  const plugins = (effect: object) => [pay.definition, errand(() => effect)];

  const first = await open(dir, { plugins: plugins(before), drives: isBegun ? "own" : "none" });
  await first.troupe.send(START);
  if (isBegun) await pay.call();
  await first.crash();

  const reader = await open(dir, { plugins: plugins(after), drives: "none" });
  const verdicts = await collect(reader.troupe.checkReplays());

  const second = await open(dir, { plugins: plugins(after), drives: "all" });
  await seen(second.troupe, "actor.quarantined");
  return { ...second, pay, verdicts, reopen: (effect: object) => open(dir, { plugins: plugins(effect) }) };
}

describe("an actor whose code has changed", () => {
  const [ONE, TWO] = [callTool("pay", { cents: 1 }), callTool("pay", { cents: 2 })];

  it("is named by a check before any host quarantines it", async () => {
    const { verdicts } = await redeployed(ONE, TWO);
    expect(verdicts).toMatchObject([
      { quarantines: [{ run: "errand:e", reason: expect.stringContaining(`other work for "job"`) }] },
    ]);
  });

  it("goes on once its code is put back, and not before", async () => {
    const { troupe, pay, reopen, crash } = await redeployed(ONE, TWO);
    await expect(troupe.release("errand:e")).rejects.toThrow(/is quarantined/);
    await crash();

    await (await reopen(ONE)).troupe.release("errand:e");
    expect((await pay.call()).input).toEqual({ cents: 1 });
  });

  it("is reconciled if the work had not begun, and stays so after a restart", async () => {
    const { troupe, pay, reopen } = await redeployed(ONE, { ...TWO, key: "renamed" });
    await troupe.release("errand:e", "reconcile");

    expect((await pay.call()).input).toEqual({ cents: 2 });
    expect(await (await reopen({ ...TWO, key: "renamed" })).troupe.state("errand", "e")).toMatchObject({
      value: "busy",
    });

    (await pay.call()).finish("paid");
    await seen(troupe, "errand.settled");
    expect(pay.calls).toHaveLength(1);
  });

  it("can be released though no host has looked at it since", async () => {
    const dir = folder();
    const timer = (key: string) => errand((_data, at) => ({ type: "timer", key, at: at + 9_000_000 }));
    await (await open(dir, { plugins: [timer("ring")] })).troupe.send(START);

    const { troupe } = await open(dir, { plugins: [timer("bell")] });
    await troupe.release("errand:e", "reconcile");

    expect(await troupe.state("errand", "e")).toMatchObject({ value: "busy" });
  });

  it("is not reconciled if that could pay twice, but can be abandoned", async () => {
    const { troupe, pay, clock } = await redeployed(ONE, { ...ONE, key: "renamed" }, true);
    await expect(troupe.release("errand:e", "reconcile")).rejects.toThrow(/"job" of "errand:e" has begun/);

    await troupe.release("errand:e", "abandon");
    await clock.advance(5000);

    const { data } = await seen(troupe, "actor.abandoned");
    expect(data.error).toMatchObject({ message: expect.stringContaining('The outcome of "job" is unknown.') });
    expect(pay.calls).toHaveLength(1);
    await expect(troupe.send(START)).rejects.toThrow(/was abandoned/);
    expect(await collect(troupe.checkReplays())).toMatchObject([{ quarantines: [] }]);
  });
});

describe("a run in quarantine", () => {
  /** An import holds every actor that is unfinished. */
  async function held() {
    const { troupe, numberOf } = await recorded("workflow");
    const { history } = await troupe.recording("r");
    const end = history.commits.findIndex(({ stream }) => stream === "r/tell") + 1;
    expect(numberOf("agent.started", "r/tell")).toBeGreaterThan(0);

    const lines = [...(await troupe.recording("r")).export()].filter((line) => !line.startsWith('{"commits"'));
    const cut = lines.filter((line) => line.startsWith('{"commit"'))[end] as string;
    const kept = [...lines.slice(0, lines.indexOf(cut)), JSON.stringify({ commits: end })];

    const other = await stage();
    return { ...other, run: await other.troupe.import(await other.troupe.readRecording(kept)) };
  }

  it("is abandoned with all its children, and does nothing more", async () => {
    const { troupe, run, requests, clock } = await held();
    expect((await run.summary()).status).toBe("quarantined");

    await troupe.release("r", "abandon");
    await clock.advance(5000);

    expect(await run.summary()).toMatchObject({ status: "cancelled", errorCode: "abandoned" });
    expect((await run.agentRuns()).map(({ status }) => status)).toEqual(["cancelled", "cancelled"]);
    expect(requests).toEqual([]);
    expect([...(await troupe.recording("r")).frames()].map(({ type }) => type)).toEqual(await typesIn(run));
  });

  it("goes on when it is resumed", async () => {
    const { troupe, pay } = await held();

    expect(await (await troupe.resume("r")).result()).toMatchObject({ status: "completed" });
    expect(pay).toHaveBeenCalledTimes(1);
  });

  it("is the only kind that can be released", async () => {
    const { troupe } = await stage();
    await (await troupe.start({ id: "r", ...STARTS.agent })).result();

    await expect(troupe.release("r", "abandon")).rejects.toThrow('Nothing in "r" is quarantined.');
  });
});
