import { copyFileSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, it } from "vitest";
import { createTroupe } from "../../services/system/troupe.ts";
import { project } from "../support/folder.ts";
import { inTurn } from "../support/scripted-model.ts";
import { collect, heldTool, history, open, tool } from "../support/troupe.ts";

const FILES = {
  "agents/clerk.yaml": { instructions: "Look things up.", tools: ["look"] },
  "workflows/desk.yaml": {
    steps: { ask: { agent: "clerk", task: "About {{ input.order }}" } },
    output: "{{ steps.ask.output }}",
  },
};
const OPTIONS = {
  plugins: [tool("look", { readOnly: true })],
  model: inTurn({ text: "One moment.", calls: [["look", { order: 9 }], ["nothing"]] }, "It has shipped."),
};

async function finished() {
  const dir = project(FILES);
  const system = await open(dir, OPTIONS);
  const run = await system.troupe.start({
    id: "r",
    workflow: "desk",
    input: { order: 9, rush: true },
    subject: "customer-1",
  });

  return { ...system, dir, run, summary: await run.result() };
}

describe("starting an id that exists", () => {
  it("attaches to the run and writes nothing, even once its definition has gone", async () => {
    const { dir, run, summary } = await finished();
    const before = await history(run);
    rmSync(join(dir, "workflows"), { recursive: true });

    const { troupe, requests, log } = await open(dir);
    const commits = await log.readAll("");
    const again = await troupe.start({ id: "r", workflow: "desk", input: { rush: true, order: 9 } });

    expect(await again.result()).toEqual(summary);
    expect([await history(again), await log.readAll(""), requests]).toEqual([before, commits, []]);
  });

  it.each([
    [{ workflow: "desk", input: { order: 10 } }, /exists, with another input/],
    [{ agent: "clerk", task: "Hello" }, /"r" already names another workflow/],
  ])("is refused for %j", async (start, message) => {
    await expect((await finished()).troupe.start({ id: "r", ...start })).rejects.toThrow(message);
  });
});

it("knows a run by any id that a user picks, and a child by its path", async () => {
  const { troupe } = await finished();
  const id = "tickets/ünï: 100% *>";
  await (await troupe.start({ id, agent: "clerk", task: "Hello" })).result();

  expect((await (await troupe.find(id)).summary()).id).toBe(id);
  expect((await troupe.runs()).map((run) => run.id)).toEqual([id, "r"]);
  expect(await (await troupe.find("r/ask")).summary()).toMatchObject({
    name: "clerk",
    task: "About 9",
    status: "completed",
  });
});

it("streams a reply's text as it is written", async () => {
  const look = heldTool("look");
  const { troupe } = await open(project(FILES), { ...OPTIONS, plugins: [look.definition] });
  const run = await troupe.start({ id: "r", agent: "clerk", task: "Hello" });
  const call = await look.call();

  const deltas = collect(run.deltas());
  call.finish("found");

  expect(await deltas).toEqual(
    [
      [0, "It "],
      [3, "has "],
      [7, "shipped."],
    ].map(([offset, text]) => ({ stream: "r", effect: "turn-2", attempt: 1, type: "text", offset, text })),
  );
});

it("stops following on an abort, and lets the run go on", async () => {
  const look = heldTool("look");
  const { troupe } = await open(project(FILES), { ...OPTIONS, plugins: [look.definition] });
  const run = await troupe.start({ agent: "clerk", task: "Hello" });
  const call = await look.call();

  const controller = new AbortController();
  const following = collect(run.events({ signal: controller.signal }));
  controller.abort();
  await expect(following).rejects.toMatchObject({ name: "AbortError" });

  call.finish("found");
  expect((await run.result()).status).toBe("completed");
});

describe("the views", () => {
  it("sum a run's usage over its children", async () => {
    expect((await finished()).summary).toMatchObject({
      output: "It has shipped.",
      error: null,
      usage: { input: 20, output: 4, cost: 0 },
    });
  });

  it("hold each run's parent, agent, conversation, tools, sub-agents, errors, tokens and timing", async () => {
    const [desk, clerk] = await (await finished()).run.agentRuns();

    expect(desk).toMatchObject({
      id: "r",
      parent: null,
      agent: "desk",
      sub_agents: { clerk: 1 },
      subject: "customer-1",
      input_tokens: 0,
    });
    expect(clerk).toMatchObject({
      id: "r/ask",
      parent: "r",
      agent: "clerk",
      subject: "customer-1",
      status: "completed",
      tools: { look: 1 },
      errors: [{ code: "unknown_tool" }],
      input_tokens: 20,
      output_tokens: 4,
      duration_ms: 0,
      conversation: [
        { role: "user", text: "About 9" },
        { role: "assistant", text: "One moment.", calls: [{ tool: "look", input: { order: 9 } }, { tool: "nothing" }] },
        { role: "tool", tool: "nothing", failed: true },
        { role: "tool", tool: "look", output: "look" },
        { role: "assistant", text: "It has shipped." },
      ],
    });
  });

  it("can be read with SQL, and come back the same when they are rebuilt or deleted", async () => {
    const { troupe, dir, run } = await finished();
    const expected = await run.agentRuns();
    await troupe.close();

    const file = join(dir, ".troupe/views.db");
    const dump = () => {
      const database = new Sqlite(file);
      const tables = ["agent_runs", "actors"].map((table) =>
        database.prepare(`SELECT * FROM ${table} ORDER BY id`).all(),
      );
      database.close();
      return tables;
    };

    const original = dump();
    expect(JSON.parse(original[0][1].conversation)).toEqual(expected[1].conversation);
    expect(original[1].map(({ id, state }) => [id, JSON.parse(state)])).toEqual([
      ["provider:script%2Ftest", "ready"],
      ["r", "completed"],
      ["r/ask", "completed"],
    ]);

    const second = await open(dir);
    await second.troupe.rebuild();
    await second.troupe.close();
    expect(dump()).toEqual(original);

    rmSync(file);
    await (await open(dir)).troupe.close();
    expect(dump()).toEqual(original);
  });
});

it("keeps its data private and out of git, also where a plugin is loaded first", async () => {
  const dir = project({ "plugins/none.js": "export default [];" });
  await (await createTroupe({ dir, env: {} })).close();

  expect(statSync(join(dir, ".troupe")).mode & 0o777).toBe(0o700);
  expect(readFileSync(join(dir, ".troupe/.gitignore"), "utf8")).toBe("*\n");
});

it("makes the views again if the log has been restored from a backup", async () => {
  const dir = project({ "workflows/w.yaml": { steps: { a: { tool: "list_files" } } } });
  const [log, backup] = [join(dir, ".troupe/log.db"), join(dir, "backup")];

  async function idsAfter(id?: string) {
    const troupe = await createTroupe({ dir, env: {} });
    if (id) await (await troupe.start({ id, workflow: "w" })).result();
    return (await troupe.runs().finally(() => troupe.close())).map((run) => run.id);
  }

  await idsAfter("kept");
  copyFileSync(log, backup);
  await idsAfter("lost");
  copyFileSync(backup, log);

  expect(await idsAfter()).toEqual(["kept"]);
});
