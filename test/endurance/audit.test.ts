// The trials run outside CI. This shows that their audit can fail.
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { openDatabase } from "../../infra/sqlite/database.ts";
import { openTroupe } from "../../services/system/troupe.ts";
import { attemptOf, excuseFor } from "../simulation/attempts.ts";
import { project } from "../support/folder.ts";
import { tool } from "../support/troupe.ts";
import { audit } from "./audit.ts";
import { type Entry, Ledger, type Paid } from "./ledger.ts";
import { trendOf } from "./trend.ts";

const START = { type: "workflow.start", to: "r", id: "start" };
const APPROVAL = { type: "run.approve", to: "r", id: "approval" };

/** One run that was started and approved, with a ledger that agrees with it. */
async function finishedRun() {
  const dir = project({ "workflows/w.yaml": { steps: { a: { approval: "Go?" }, b: { tool: "pay", needs: ["a"] } } } });
  const ledger = new Ledger(join(dir, "ledger.jsonl"));
  const pay = tool("pay", {
    run: (_input, context) => ledger.write({ type: "paid", payment: "r#1", ...attemptOf(context) }),
  });
  const troupe = await openTroupe({ dir, env: {}, plugins: [pay] });

  for (const [command, data] of [
    [START, { workflow: "w" }],
    [APPROVAL, {}],
  ] as const) {
    const { position } = await troupe.send({ ...command, data });
    ledger.write({ type: "acknowledged", command, position });
    await (await troupe.resume("r")).result();
  }
  await troupe.close();

  ledger.write({ type: "owed", payment: "r#1" });

  return {
    paid: ledger.entries.find(({ type }) => type === "paid") as Paid,

    tamper: (file: string, sql: string) =>
      openDatabase(join(dir, ".troupe", file), "NORMAL")
        .exec(sql)
        .close(),

    async failures(...planted: Entry[]) {
      const { failures } = await audit(dir, {}, [...ledger.entries, ...planted]);
      return Object.fromEntries(Object.entries(failures).filter(([, cases]) => cases.length > 0));
    },
  };
}

it("passes a sound run, and finds a repeated call, an unstarted one, a skipped one, and a receipt for another commit", async () => {
  const { paid, failures } = await finishedRun();
  expect(await failures()).toEqual({});

  expect(
    await failures(
      paid,
      { type: "retried", payment: "r#1", position: "000000000002" },
      { ...paid, payment: "r#3", start: "r c@1#1" },
      { type: "owed", payment: "r#2" },
      { type: "acknowledged", command: START, position: "000000000099" },
    ),
  ).toEqual({
    "unsafe calls repeated": ["r#1"],
    "unsafe calls that the log never started": ["r#3"],
    "unsafe calls skipped": ["r#2"],
    "acknowledged commands lost": ["start (workflow.start to r)"],
  });
});

it("finds a commit that the log has lost, and the run that it leaves unfinished", async () => {
  const { tamper, failures } = await finishedRun();
  tamper("log.db", "DELETE FROM commits WHERE version > (SELECT min(version) FROM commits)");

  expect(await failures()).toEqual({
    "acknowledged commands lost": ["approval (run.approve to r)"],
    "unsafe calls that the log never started": ["r#1"],
    "runs that never completed": ["r waiting"],
  });
});

it("finds a command that was applied twice", async () => {
  const { tamper, failures } = await finishedRun();
  tamper(
    "log.db",
    `INSERT INTO commits (root, stream, version, kind, idle, body)
     SELECT root, stream, version + 100, kind, idle, body FROM commits WHERE body LIKE '%approval.granted%'`,
  );

  expect(await failures()).toMatchObject({ "commands applied twice": ["approval (run.approve to r)"] });
});

it("finds a view that differs from a rebuild", async () => {
  const { tamper, failures } = await finishedRun();
  tamper("views.db", "UPDATE requests SET reason = 'Stop?'");

  expect(await failures()).toEqual({ "views that differ from a rebuild": ["requests"] });
});

describe("a call that was made twice", () => {
  const starts = new Map(Object.entries({ first: "2", second: "5", third: "6" }));
  const [first, second, third] = [...starts.keys()].map((start) => ({ start, key: "k" }));

  it("is excused by a retry between its starts, whichever took effect first", () => {
    expect(excuseFor([second, first], starts, ["5"])).toBe(
      "key k; first started at 2; retry asked at 5; second started at 5",
    );
  });

  it.each([
    ["no retry", [first, second], []],
    ["a retry before both starts", [second, third], ["4"]],
    ["a retry after both", [first, second], ["6"]],
    ["only one start", [second, second], ["4"]],
    ["another key", [first, { ...second, key: "other" }], ["4"]],
    ["a start that the log lacks", [{ ...first, start: "none" }, second], ["4"]],
    ["a third start with no retry of its own", [first, second, third], ["3", "4"]],
  ])("is not excused with %s", (_name, attempts, retries) => {
    expect(excuseFor(attempts, starts, retries)).toBeUndefined();
  });
});

it("takes a steady rise for a trend, and neither a warm-up nor a spike", () => {
  expect(trendOf([1, 2, 3, 4, 5, 6, 7, 8, 9])).toEqual({ middle: 5, last: 8 });
  expect(trendOf([1, 2, 4, 5, 5, 5, 5, 99, 5])).toEqual({ middle: 5, last: 5 });
});
