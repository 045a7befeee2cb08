import { expect, it } from "vitest";
import type { RunQuery } from "../../services/analytics/analytics.ts";
import { inTurn, type Respond, taskOf } from "../support/scripted-model.ts";
import { heldTool, history, tool } from "../support/troupe.ts";
import { onBoth } from "./stage.ts";

const PAYER = { "agents/helper.yaml": { instructions: "Help.", tools: ["pay"] } };
const PRICED = { "troupe.yaml": { models: { "script/test": { price: { input: 1000, output: 5000 } } } } };
const HOUR = 3_600_000;

const byTask: Respond = (request) => {
  if (taskOf(request) === "fail") return { error: { code: "bad_request", message: "No." } };
  return taskOf(request) === "ask" && !request.replies ? { calls: [["pay"]] } : "Done.";
};

onBoth("runs", (stage) => {
  async function five() {
    const { open, clock } = await stage({ ...PAYER, "workflows/nap.yaml": { steps: { a: { tool: "free" } } } });
    const host = await open({ model: byTask, plugins: [tool("pay", { approval: true }), tool("free")] });

    await host.run("a", "ask");
    await host.run("b/1", "Refund 100% of it", { subject: "ana" });
    await clock.advance(HOUR);
    await host.run("c", "fail", { subject: "ana" });
    await (await host.troupe.start({ id: "d", workflow: "nap" })).result();
    await host.run("e", "Refund 100 euros");

    return { clock, ids: async (query: RunQuery) => (await host.troupe.runs(query)).map(({ id }) => id) };
  }

  it("are found by each filter, and by several", async () => {
    const { ids, clock } = await five();
    const expected: [RunQuery, string[]][] = [
      [{ status: "failed" }, ["c"]],
      [{ status: "waiting", limit: 1 }, ["a"]],
      [{ status: "unfinished" }, ["a"]],
      [{ status: "running" }, []],
      [{ kind: "workflow" }, ["d"]],
      [{ name: "helper", limit: 2 }, ["e", "c"]],
      [{ subject: "ana" }, ["c", "b/1"]],
      [{ subject: "ana", status: "completed" }, ["b/1"]],
      [{ text: "refund 100%" }, ["b/1"]],
      [{ since: "30m" }, ["e", "d", "c"]],
      [{ until: new Date(clock.now()) }, ["b/1", "a"]],
      [{ since: new Date(clock.now() - HOUR).toISOString(), until: "1m", name: "helper" }, ["b/1", "a"]],
    ];

    for (const [query, found] of expected) expect(await ids(query), JSON.stringify(query)).toEqual(found);
  });

  it("come in pages that miss and repeat none, also among runs of the same moment", async () => {
    const { ids } = await five();

    for (const filter of [{}, { since: "2h" }]) {
      const pages = [];
      for (const after of [undefined, "d", "b/1", "a"]) pages.push(await ids({ ...filter, limit: 2, after }));
      expect(pages).toEqual([["e", "d"], ["c", "b/1"], ["a"], []]);
    }
  });

  it("refuse a query that cannot be meant", async () => {
    const { troupe } = await (await stage()).open();

    await expect(troupe.runs({ stat: "failed" } as never)).rejects.toThrow(/unknown key "stat"/);
    await expect(troupe.runs({ since: "2026-02-30" })).rejects.toThrow(/"since" must be a time/);
    await expect(troupe.runs({ since: "1h", until: "2h" })).rejects.toThrow(/Swap them/);
    await expect(troupe.runs({ after: "nobody" })).rejects.toThrow(/no run "nobody"/);
  });
});

onBoth("stats", (stage) => {
  it("count cost, tokens and failures by agent and model, in a period", async () => {
    const { open, clock } = await stage(PRICED);
    const { run, troupe } = await open({ model: byTask });
    await run("early");
    await clock.advance(HOUR);
    for (const task of ["one", "two", "three", "fail"]) await run(task, task);

    const figures = { count: 4, failed: 1, failureRate: 0.25, input: 30, output: 6, cost: 0.06, p50: 0, p95: 0 };
    expect(await troupe.stats({ since: "1m" })).toEqual([
      { by: "agent", name: "helper", ...figures },
      { by: "model", name: "script/test", ...figures },
    ]);
    expect(await troupe.stats({ by: "model", until: "1m" })).toMatchObject([{ count: 1, cost: 0.02 }]);
  });

  it("time a tool from its start, without the wait for approval, and leave out a call that was denied", async () => {
    const { open, clock } = await stage({ "workflows/w.yaml": { steps: { a: { tool: "pay" } } } });
    const pay = heldTool("pay", { approval: true });
    const { troupe } = await open({ plugins: [pay.definition] });

    for (const [index, time] of [300, 100, 200, undefined].entries()) {
      const run = await troupe.start({ workflow: "w" });
      await run.result();
      await clock.advance(HOUR);
      await (time ? run.approve() : run.deny());

      if (time) {
        const call = await pay.call(index);
        await clock.advance(time);
        index === 0 ? call.fail(new Error("No.")) : call.finish("Paid.");
      }
      await run.result();
    }

    expect(await troupe.stats({ by: "tool" })).toMatchObject([
      { name: "pay", count: 3, failed: 1, p50: 200, p95: 300 },
    ]);
  });

  it("count nothing that a fork copied or was given", async () => {
    const { open } = await stage({ ...PAYER, ...PRICED });
    const { run, troupe } = await open({ model: inTurn({ calls: [["pay"]] }, "Done."), plugins: [tool("pay")] });
    await run("r");

    const original = await troupe.find("r");
    const at = (await history(original)).findIndex(({ type }) => type === "agent.tool.requested") + 1;
    await (await original.fork({ at })).result();

    expect(await troupe.stats()).toMatchObject([
      { by: "agent", count: 2, cost: 0.06 },
      { by: "model", count: 3, cost: 0.06 },
      { by: "tool", count: 1 },
    ]);
  });
});

onBoth("sql", (stage, engine) => {
  it("reads the views as they stand now, and lists them", async () => {
    const { run, troupe } = await (await stage()).open();
    await run("r", "it's\0 text");

    expect(await troupe.sql("-- mine\nSELECT id, task FROM agent_runs WHERE task = $1", ["it's\0 text"])).toEqual([
      { id: "r", task: "it's\0 text" },
    ]);
    expect(await troupe.sql("")).toContainEqual({ view: "core", table: "calls", column: "cost", type: "real" });
  });

  it("can name every column of every table", async () => {
    const { troupe } = await (await stage()).open();
    const counts = (await troupe.sql("")).map(({ table, column }) => `(SELECT count("${column}") FROM ${table})`);

    expect(await troupe.sql(`SELECT ${counts.join(" + ")} AS n`)).toEqual([{ n: 0 }]);
  });

  it("says what is wrong with a query", async () => {
    const { troupe } = await (await stage()).open();

    await expect(troupe.sql("DROP TABLE runs")).rejects.toThrow(/only be read/);
    await expect(troupe.sql("SELECT nope FROM runs")).rejects.toThrow(/nope/);
    await expect(troupe.sql("SELECT id, id FROM runs")).rejects.toThrow(/two columns "id"/);
    await expect(troupe.sql("SELECT $1", [{}])).rejects.toThrow(/must be text, a number/);
    await expect(troupe.sql("SELECT * FROM runs WHERE id = $1")).rejects.toMatchObject({ code: "invalid" });
  });

  if (engine === "sqlite") return;

  it("keeps even a superuser from the log, the server's files and its locks", async () => {
    const { troupe } = await (await stage()).open();

    for (const text of [
      "SELECT * FROM commits",
      "SELECT (SELECT count(*) FROM troupe.blobs) FROM runs",
      "SELECT * FROM pg_stats",
      "SELECT * FROM pg_file_settings",
      "SELECT pg_read_file('PG_VERSION')",
      `SELECT ('PG_VERSION'::text)."pg_read_file"`,
      `SELECT U&"p\\0067_read_file"('PG_VERSION')`,
      "SELECT table_to_xml('commits', true, true, '')",
      "SELECT query_to_xml('SELECT 1', true, true, '')",
      "SELECT set_config('statement_timeout', '0', true)",
      "SELECT PG_ADVISORY_LOCK(1)",
    ]) {
      await expect(troupe.sql(text), text).rejects.toThrow(/A query may/);
    }
    expect(await troupe.sql("SELECT date_trunc('day', now()) IS NULL AS no, 'system commits' AS text")).toHaveLength(1);
  });
});
