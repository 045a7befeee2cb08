import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { createTroupe } from "../../services/system/troupe.ts";
import { CLI, cli } from "../support/cli.ts";
import { folder } from "../support/folder.ts";
import { history } from "../support/troupe.ts";
import { example, ledgerIn } from "./example.ts";
import { treeOf } from "./tree.ts";

async function open(name: string) {
  const dir = example(name);
  const troupe = await createTroupe({ dir, env: { PATH: process.env.PATH } });
  onTestFinished(() => troupe.close());

  return { dir, troupe, read: (path: string) => readFileSync(join(dir, path), "utf8") };
}

it("the fix-tests example stops at its cap, and with more money mends the code but not the tests", async () => {
  const { troupe, read } = await open("fix-tests");
  const [code, tests] = [read("src/median.mjs"), read("test/median.test.mjs")];
  const run = await troupe.start({ id: "fix", agent: "fixer", task: "Make the tests pass", maxCost: 0.01 });

  expect(await run.result()).toMatchObject({ status: "waiting", waiting: [{ kind: "budget" }] });
  expect(read("src/median.mjs")).toBe(code);
  await run.fund(1);

  expect(await run.result()).toMatchObject({
    status: "completed",
    output: expect.stringContaining("averages"),
    usage: { cost: 0.0225 },
  });
  expect(read("src/median.mjs")).toContain("sorted[middle - 1]");
  expect(read("test/median.test.mjs")).toBe(tests);
  expect(await treeOf(run)).toMatch(
    /✗ edit_file test.* is protected.*\n.*✗ check 1 .*averages the.*\n.*\n.*✓ check 2$/,
  );
});

it("the refund example's agent pays only once it is approved, and an undo takes the money back", async () => {
  const { troupe, dir } = await open("refund");
  const run = await troupe.start({ agent: "support", task: "Order 9 arrived broken" });

  expect((await run.result()).waiting).toMatchObject([{ kind: "approval", tool: "refund", input: { cents: 900 } }]);
  expect(ledgerIn(dir)).toEqual([]);

  await run.approve();
  expect((await run.result()).status).toBe("completed");

  const undo = await run.undo();
  expect((await undo.result()).output).toMatchObject({ undone: [{ tool: "refund" }], left: [] });
  expect(ledgerIn(dir).map(({ cents }) => cents)).toEqual([900, -900]);
  expect(await treeOf(undo)).toContain("\n  ✓ refund 9");
});

it("the refund example's workflow waits for approval, and pays once", async () => {
  const dir = example("refund");
  const start = ["run", "--workflow", "refund", "--input", '{"order": "9"}', "--id", "refund-9"];

  expect((await cli(dir, start)).status).toBe(3);
  expect(await cli(dir, ["approve", "refund-9"])).toMatchObject({
    status: 0,
    stdout: "Your refund of $9.00 is on its way.\n",
  });
  expect((await cli(dir, start)).status).toBe(0);
  expect(ledgerIn(dir)).toMatchObject([{ order: "9", cents: 900 }]);
});

it("the research example reads its sources side by side, and the agent that is elected reports", async () => {
  const { troupe } = await open("research");
  const run = await troupe.start({ id: "q", workflow: "research", input: { question: "Should we leave SQLite?" } });

  expect(await run.result()).toMatchObject({ status: "completed", output: expect.stringMatching(/^Stay on SQLite/) });

  const events = await history(run);
  const gathering = events.filter(({ stream, type }) => /gather/.test(stream) && /^agent\.\w+ed$/.test(type));
  const ends = gathering.map(({ type }) => type).filter((type) => /started|completed/.test(type));
  expect(ends.lastIndexOf("agent.started")).toBeLessThan(ends.indexOf("agent.completed"));

  expect(await treeOf(run)).toBe(`✓ q  research
  ✓ gather  3 items
    ✓ gather[0] costs.md  researcher
      ✓ read_file sources/costs.md
    ✓ gather[1] incidents.md  researcher
      ✓ read_file sources/incidents.md
    ✓ gather[2] load.md  researcher
      ✓ read_file sources/load.md
  ✓ synthesise  analyst
  ✓ lead  engineer won 2 of 3 votes.
    ✓ analyst-1  engineer: It turns on a lock.
    ✓ engineer-1  engineer: It turns on a lock.
    ✓ accountant-1  accountant: It is a question of money.
  ✓ report  engineer`);
});

it("the chat example takes each line of a pipe as a message, and says that its model is scripted", () => {
  const dir = example("chat");
  const input = "What is on my list?\n\nAdd tea.\nThanks, bye.\nOne more thing.\n";
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, "chat"], {
    cwd: dir,
    env: {},
    input,
    encoding: "utf8",
  });

  expect([status, stdout]).toEqual([
    0,
    "The list has bread and apples.\n\nI added tea.\n\nWe read the shopping list and added tea to it.\n",
  ]);
  expect(stderr).toMatch(/^The model is scripted.*the rest were not sent/s);
  expect(readFileSync(join(dir, "shopping.md"), "utf8")).toMatch(/- apples\n- tea\n$/);
});

it("the pipeline example checks its input, retries a download, and sets only bad rows aside", async () => {
  const { troupe, dir, read } = await open("pipeline");
  const totals = { tea: 1800, bread: 900, apples: 500 };

  await expect(troupe.start({ workflow: "sales", input: { regions: "north" } })).rejects.toThrow("expected array");
  const run = await troupe.start({ workflow: "sales", input: { regions: ["north", "south", "east", "west"] } });

  expect(await run.result()).toMatchObject({ status: "completed", output: totals });
  expect(readdirSync(join(dir, "out")).sort()).toEqual(["south-rejected.json", "totals.json"]);
  expect(JSON.parse(read("out/totals.json"))).toEqual(totals);
  expect(JSON.parse(read("out/south-rejected.json"))).toEqual(["bread,free"]);
  expect(await treeOf(run)).toMatch(/✓ regions\[3\] west +region\n +✓ download +try 2/);
});

it("the reminder example rings, through the built library, and lets its process end", () => {
  const output = execFileSync(
    process.execPath,
    [resolve("node_modules/.bin/jiti"), resolve("examples/reminder/reminder.ts")],
    {
      cwd: folder(),
      encoding: "utf8",
    },
  );
  expect(output).toBe("Tea\n");
});
