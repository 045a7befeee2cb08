import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it, vi } from "vitest";
import type { Log } from "../../infra/log/port.ts";
import { everything } from "../contracts/log/contract.ts";
import { counter } from "../support/actors.ts";
import { filesHolding } from "../support/traces.ts";
import { heldTool, history } from "../support/troupe.ts";
import { settle } from "../support/virtual-clock.ts";
import { complete, KEPT, KEY, PLANTED, stage } from "./stage.ts";

const HOUR = 3_600_000;

function tablesIn(data: string) {
  const views = new Sqlite(join(data, "views.db"));
  const tables = ["runs", "actors", "messages"].map((name) => views.prepare(`SELECT * FROM ${name} ORDER BY id`).all());

  views.close();
  return tables;
}

const idsOf = async (troupe) => (await troupe.runs()).map(({ id }) => id).sort();

describe("forgetting a run", () => {
  it("leaves no byte of it, its forks, its undo or its memories, and all of other runs", async () => {
    const { troupe, data, log } = await stage();
    const other = await complete(troupe, { id: "other", agent: "clerk", task: `File ${KEPT}.` });
    const run = await complete(troupe, { id: "r", agent: "clerk", task: `File ${PLANTED}.` });
    const fork = await run.fork({ at: 6, id: "f" });
    await fork.result();
    await (await fork.fork({ at: 3, id: "ff" })).result();

    expect(await troupe.memory().list()).toHaveLength(2);
    const places = filesHolding(data, PLANTED).map((file) => file.split(/[./]/)[0]);
    expect(new Set(places)).toEqual(new Set(["log", "views", "search", "writes", "replies"]));
    expect(filesHolding(data, KEY)).toEqual([]);

    await (await run.undo()).result();
    const kept = await history(other);
    const expected = { runs: ["r", "f", "r-undo", "ff"], actors: [], memories: 1 };
    expect(await troupe.forget("r", { dryRun: true })).toMatchObject(expected);
    expect(await idsOf(troupe)).toHaveLength(5);
    expect(await troupe.forget("r")).toMatchObject(expected);

    expect(filesHolding(data, PLANTED)).toEqual([]);
    expect(await everything(log, "r")).toMatchObject([{ kind: "agent", events: [{ type: "actor.erased", data: {} }] }]);
    expect(await idsOf(troupe)).toEqual(["other"]);
    expect(await history(other)).toEqual(kept);
    expect(await troupe.memory().recall(KEPT)).toMatchObject([{ run: "other" }]);

    const tables = tablesIn(data);
    await troupe.rebuild();
    expect(tablesIn(data)).toEqual(tables);
    expect(await (await other.undo()).result()).toMatchObject({ status: "completed" });
    expect((await troupe.checkReplay("other")).divergence).toBeNull();
  });

  it("takes a goal's children and lessons with it", async () => {
    const { troupe, data } = await stage();
    await complete(troupe, { id: "g", goal: `Study ${PLANTED}` });
    expect(await troupe.memory().list({ kind: "lesson" })).toMatchObject([{ text: `Mind ${PLANTED}.` }]);

    await expect(troupe.forget("g/plan-1")).rejects.toThrow('"g/plan-1" is part of "g"');
    const { outOfReach } = await troupe.forget("g");

    expect(filesHolding(data, PLANTED)).toEqual([]);
    expect(await troupe.memory().list()).toEqual([]);
    expect(outOfReach.join()).toMatch(/recalled one of these.*providers.*Backups/);
    expect(outOfReach.join()).not.toMatch(/PostgreSQL|EventStoreDB|NATS|webhook|worktree|hosts/);
  });

  it("refuses its id for good, to a start, an import and a fork, and may be asked again", async () => {
    const { troupe } = await stage();
    const start = { id: "r", agent: "plain", task: PLANTED };
    await complete(troupe, start);
    const other = await complete(troupe, { agent: "plain", task: KEPT });
    const recording = await troupe.recording("r");
    await troupe.forget("r");

    await expect(troupe.start(start)).rejects.toThrow('"r" was forgotten');
    await expect(troupe.start({ id: "r", goal: "Another kind" })).rejects.toThrow('"r" was forgotten');
    await expect(troupe.import(recording)).rejects.toThrow('"r" was forgotten');
    await expect(other.fork({ at: 1, id: "r" })).rejects.toThrow('"r" was forgotten');
    expect(await troupe.forget("r")).toMatchObject({ runs: [] });
  });

  it("stops a memory that one of its calls was still adding", async () => {
    let release = () => {};
    const embed = ({ texts }) =>
      texts.join().includes(PLANTED) ? new Promise<undefined>((resolve) => (release = resolve)) : undefined;
    const steps = { a: { tool: "memory_add", with: { text: PLANTED }, timeout: "1s" } };
    const { troupe, clock, embeddings } = await stage({ "workflows/w.yaml": { steps } }, { embed });

    const run = await troupe.start({ id: "r", workflow: "w" });
    expect(await clock.until(run.result())).toMatchObject({ status: "failed" });
    expect(embeddings).not.toEqual([]);
    await troupe.forget("r");
    release();
    await settle();

    expect(await troupe.memory().list()).toEqual([]);
  });

  it("takes a memory that was on its way to the log, at the next round of upkeep", async () => {
    const steps = { a: { tool: "memory_add", with: { text: PLANTED }, timeout: "1s" } };
    const { troupe, clock, log, dir, data } = await stage({ "workflows/w.yaml": { steps } });
    const { append } = log;
    const held: (() => void)[] = [];

    log.append = async (commit, blobs) => {
      if (commit.kind === "memory") await new Promise<void>((resolve) => held.push(resolve));
      return append(commit, blobs);
    };

    const run = await troupe.start({ id: "r", workflow: "w" });
    await vi.waitUntil(() => held.length > 0);
    await clock.until(run.result());
    await troupe.forget("r");
    held[0]();
    await settle();
    expect(await troupe.memory().list()).toHaveLength(1);

    await clock.jump(60_000);
    await troupe.close();
    const next = await stage({}, { dir });

    expect(await next.troupe.memory().list()).toEqual([]);
    expect(filesHolding(data, PLANTED)).toEqual([]);
  });

  it("is refused while it is going, and for what is not a run", async () => {
    const held = heldTool("echo");
    const { troupe, data } = await stage({}, { plugins: [held.definition] });
    await troupe.start({ id: "r", agent: "clerk", task: PLANTED, subject: "ann" });
    await held.call();

    await expect(troupe.forget("r")).rejects.toThrow(/have not ended: "r".*troupe cancel/);
    await expect(troupe.forget({ subject: "ann" })).rejects.toThrow("have not ended");
    await expect(troupe.forget("nobody")).rejects.toMatchObject({ code: "not_found" });
    await expect(troupe.forget("provider:script/test")).rejects.toThrow("Troupe's own");
    await expect(troupe.forget({ subject: undefined })).rejects.toMatchObject({ code: "invalid" });
    await expect(troupe.forget({ olderThan: "30" })).rejects.toThrow("with its unit");
    await expect(troupe.forget("r", { dryrun: true })).rejects.toMatchObject({ code: "invalid" });
    expect(filesHolding(data, PLANTED)).not.toEqual([]);
  });
});

describe("forgetting a subject", () => {
  it("takes its runs and its whole memory, removed entries too, out of an index that was behind", async () => {
    const { troupe, data } = await stage();
    const subject = `ann-${PLANTED}`;
    await troupe.memory({ subject }).remove(await troupe.memory({ subject }).add(`Removed ${PLANTED}.`));
    await complete(troupe, { id: "a", agent: "clerk", task: PLANTED, subject });
    await complete(troupe, { id: "b", agent: "clerk", task: KEPT, subject: "bob" });
    await troupe.memory({ subject }).add(`Likes ${PLANTED}.`);
    expect(filesHolding(data, PLANTED)).not.toEqual([]);

    expect(await troupe.forget({ subject })).toMatchObject({ runs: ["a"], memories: 3 });

    expect(filesHolding(data, PLANTED)).toEqual([]);
    expect(await troupe.memory({ subject: "bob" }).list()).toHaveLength(1);
    await troupe.memory({ subject }).add("She is back.");
    expect(await troupe.memory({ subject }).list()).toMatchObject([{ text: "She is back." }]);
  });
});

describe("a process that has not heard of an erasure", () => {
  /** It is told of no commit, so only the log's refusal can stop it. */
  async function deaf(dir: string, options: Parameters<typeof stage>[1]) {
    const { log } = await stage({}, { dir, drives: "none" });
    return stage({}, { dir, ...options, adapters: { log: { ...log, watch: () => () => {} } } });
  }

  it("cannot bring back an actor that it has in memory", async () => {
    const { troupe, dir, data } = await stage();
    const stale = await deaf(dir, { plugins: [counter] });
    const add = { type: "counter.add", to: "a/b", data: { by: 1, note: PLANTED.repeat(300) } };
    await stale.troupe.send(add);

    expect(await troupe.forget("counter:a/b")).toMatchObject({ runs: [], actors: ["counter:a/b"] });

    await expect(stale.troupe.send(add)).rejects.toThrow('"counter:a/b" was forgotten');
    await expect(stale.troupe.state("counter", "a/b")).rejects.toThrow("was forgotten");
    expect(filesHolding(data, PLANTED)).toEqual([]);
  });

  const WORKFLOW = { "workflows/w.yaml": { steps: { a: { agent: "clerk", task: PLANTED } } } };
  const bury = (log: Log) => log.erase([{ id: "t", stream: "r", kind: "workflow", at: 1 }]);

  describe("that has read a commit, and not yet its blobs", () => {
    async function overtaken() {
      const { troupe, dir, log } = await stage({}, { plugins: [counter] });
      const add = (to: string) => ({ type: "counter.add", to, data: { by: 1, note: PLANTED.repeat(300) } });
      for (const to of ["doomed", "kept"]) await troupe.send(add(to));

      const blob: Log["blob"] = (root, hash) => troupe.forget("counter:doomed").then(() => log.blob(root, hash));
      const reader = await stage(
        {},
        { dir, plugins: [counter], adapters: { log: { ...log, blob, watch: () => () => {} } } },
      );
      return { reader: reader.troupe, add };
    }

    it("goes on as a subscriber, past what was erased", async () => {
      const { reader } = await overtaken();
      expect((await history(reader))[0]).toMatchObject({ stream: "counter:kept", type: "counter.added" });
    });

    it("refuses a command as forgotten, and does not blame the log", async () => {
      const { reader, add } = await overtaken();
      await expect(reader.send(add("doomed"))).rejects.toThrow('"counter:doomed" was forgotten');
    });
  });

  it("records nothing of a child's call that was in flight, and can still close", async () => {
    const held = heldTool("echo");
    const { dir, log } = await stage(WORKFLOW);
    const stale = await deaf(dir, { plugins: [held.definition] });
    await stale.troupe.start({ id: "r", workflow: "w" });
    const call = await held.call();

    await bury(log);
    call.finish(PLANTED);
    await settle();
    await stale.troupe.close();

    expect(await everything((await stage({}, { dir })).log, "r")).toMatchObject([{ id: "t" }]);
    expect(stale.requests).toHaveLength(1);
  });

  it("gives up on a child that its views still nominate", async () => {
    const held = heldTool("echo");
    const { troupe, dir, log, crash } = await stage(WORKFLOW, { plugins: [held.definition] });
    await troupe.start({ id: "r", workflow: "w" });
    await held.call();
    await troupe.runs();
    await bury(log);
    await crash();

    const { log: fresh } = await stage({}, { dir, drives: "none" });
    const read = vi.fn(fresh.read);
    const lagging = { ...fresh, read, readAll: async () => [], watch: () => () => {} };
    const host = await stage({}, { dir, drives: "all", adapters: { log: lagging } });
    await settle();

    expect(read).toHaveBeenCalledWith("r/a", 0);
    expect(await everything(fresh, "r")).toMatchObject([{ id: "t" }]);
    await host.troupe.close();
  });

  it("aborts the tree's calls once it hears", async () => {
    const held = heldTool("echo");
    const { troupe, log } = await stage(WORKFLOW, { plugins: [held.definition] });
    await troupe.start({ id: "r", workflow: "w" });
    const { signal } = await held.call();

    await bury(log);
    await settle();

    expect(signal.aborted).toBe(true);
  });
});

describe("an erasure that is cut off", () => {
  const never = () => new Promise<never>(() => {});

  /** Kills the process at its `step`th use of the log, each counted before and after. False if it got through. */
  async function cutOff(dir: string, step: number) {
    const { log, crash } = await stage({}, { dir, drives: "none" });
    let [left, die] = [Number.POSITIVE_INFINITY, () => {}];
    const pass = async () => (--left === 0 ? [die(), never()][1] : undefined);

    const mortal =
      (name: "append" | "erase" | "head") =>
      async (...given) => {
        await pass();
        const result = await log[name](...given);
        await pass();
        return result;
      };
    const adapters = { log: { ...log, append: mortal("append"), erase: mortal("erase"), head: mortal("head") } };
    const { troupe } = await stage({}, { dir, drives: "none", adapters });

    left = step;
    const isCut = await new Promise((resolve, reject) => {
      die = () => resolve(true);
      troupe.forget({ subject: "ann" }).then(() => resolve(false), reject);
    });
    await crash();
    return isCut;
  }

  it("at any stage has done nothing, or is finished unasked by the next process that drives runs", async () => {
    const outcomes: string[] = [];

    for (let step = 1, isCut = true; isCut; step++) {
      const { troupe, dir, data } = await stage();
      await complete(troupe, { id: "r", agent: "clerk", task: PLANTED, subject: "ann" });
      await troupe.close();

      isCut = await cutOff(dir, step);
      const next = await stage({}, { dir });
      const hasBegun = (await next.log.read("erasure:", 0)).length > 0;
      if (hasBegun) await next.clock.advance(5000);
      else expect(await next.troupe.forget({ subject: "ann" })).toMatchObject({ runs: ["r"], memories: 1 });
      await next.troupe.close();

      expect(filesHolding(data, PLANTED), `at step ${step}`).toEqual([]);
      outcomes.push(hasBegun ? "begun" : "not begun");
    }

    expect(outcomes.filter((outcome) => outcome === "begun").length).toBeGreaterThan(6);
    expect(outcomes[0]).toBe("not begun");
  });
});

describe("age", () => {
  it("takes the runs that ended long enough ago, but for one whose fork is still going", async () => {
    const held = heldTool("echo");
    const { troupe, clock } = await stage({}, { plugins: [held.definition] });
    await complete(troupe, { id: "old", agent: "plain", task: PLANTED });
    const forked = complete(troupe, { id: "forked", agent: "clerk", task: KEPT });
    (await held.call()).finish("Echo.");
    await (await forked).fork({ at: 1, calls: "repeat" });
    await held.call(1);

    await clock.advance(2000);
    await complete(troupe, { id: "new", agent: "plain", task: KEPT });

    expect(await troupe.forget({ olderThan: "1s" })).toMatchObject({ runs: ["old"] });
    expect(await idsOf(troupe)).toEqual(["forked", "forked-fork", "new"]);
  });

  async function retaining(options: Parameters<typeof stage>[1], hoursLater: number) {
    const { troupe, dir, clock } = await stage({ "troupe.yaml": { retention: "1d" } });
    await complete(troupe, { id: "r", agent: "clerk", task: PLANTED });
    await troupe.close();

    const now = clock.now.bind(clock);
    clock.now = () => now() + hoursLater * HOUR;
    return stage({}, { dir, ...options, adapters: { clock } });
  }

  it.each([
    ["a process that drives runs, even a brief one", { drives: "own" }, 26, false],
    ["nobody before its time", { drives: "own" }, 23, true],
    ["no reader", { drives: "none" }, 26, true],
  ] as const)("in the retention setting is applied by %s", async (_name, options, hoursLater, isKept) => {
    const { troupe, data } = await retaining(options, hoursLater);
    expect(await idsOf(troupe)).toEqual(["r"]);

    await troupe.close();
    expect(filesHolding(data, PLANTED).length > 0).toBe(isKept);
  });

  it("in the retention setting is applied again and again by a process that stays", async () => {
    const { troupe, clock } = await retaining({ drives: "all" }, 24 - 1 / 120);

    await clock.advance(10_000, 3);
    expect(await idsOf(troupe)).toEqual(["r"]);

    await clock.advance(60_000, 3);
    await troupe.forget({ subject: "nobody" }, { dryRun: true });
    expect(await idsOf(troupe)).toEqual([]);
  });
});
