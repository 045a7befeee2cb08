// The built command. Live runs go through the makers' SDK to the loopback stand-in for its service.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { cli } from "../support/cli.ts";
import { type Files, project, write } from "../support/folder.ts";
import { GOAL, goalModel, SOURCES } from "../support/goal-model.ts";
import { type ModelServerOptions, startModelServer } from "../support/model-server/index.ts";

async function serve(respond: ModelServerOptions["respond"]) {
  const server = await startModelServer({ respond });
  onTestFinished(() => server.close());
  return server;
}

it("checks an exported goal in a folder that has only its definitions, and shows a word that has changed", async () => {
  const prompts = { "prompts/worker.md": "You are a diligent worker.\n" };
  const [home, server] = [project({ ...SOURCES, ...prompts }), await serve(goalModel())];
  await cli(home, ["run", GOAL, "--id", "r"], server.env("anthropic"));

  const asked = server.requests.length;
  const dir = project({ ...prompts, "runs/goal.jsonl": (await cli(home, ["export", "r"])).stdout });
  const servers = { TROUPE_STORE: "postgres://127.0.0.1:1/none", TROUPE_BUS: "nats://127.0.0.1:1" };

  expect(await cli(dir, ["test", "runs"], servers)).toMatchObject({
    status: 0,
    stdout: "pass  runs/goal.jsonl\n\n1 of 1 passed.\n",
  });
  expect(existsSync(join(dir, ".troupe/log.db"))).toBe(false);

  write(dir, { "prompts/worker.md": "You are a sloppy worker.\n" });
  const { status, stdout } = await cli(dir, ["test", "runs"]);

  expect(status).toBe(1);
  expect(stdout).toMatch(/r\/execute-1\/find diverges.*\[-diligent-\].*\{\+sloppy\+\}/s);
  expect(server.requests).toHaveLength(asked);
});

describe("a recorded refund", () => {
  const FILES = {
    "agents/clerk.yaml": { instructions: "Refund.", tools: ["refund"] },
    "workflows/w.yaml": {
      steps: {
        wait: { sleep: "1ms" },
        pay: { agent: "clerk", needs: ["wait"], task: "Order 9" },
      },
      output: "{{ steps.pay.output }}",
    },
    "plugins/refund.js": `
      import { appendFileSync } from "node:fs";
      import { defineTool, z } from "troupe";

      export default defineTool({
        name: "refund",
        description: "Pay a refund",
        input: z.object({ cents: z.int(), note: z.string() }),
        approval: true,
        run: () => (appendFileSync("paid.txt", "x"), "receipt 7"),
      });`,
  };

  /** The model named "haiku" pays the wrong sum. None words its note the same way twice. */
  async function exported(files: Files = {}, answer = ["approve", "r"]) {
    const server = await serve(({ model, messages }) => {
      const last = messages.at(-1);
      if (last?.role === "tool") return { text: `Done: ${last.results[0]}` };

      const input = { cents: model.includes("haiku") ? 1 : 900, note: `Note number ${server.requests.length}` };
      return { calls: [{ tool: "refund", input }] };
    });

    const env = server.env("anthropic");
    const sleeping = (sleep: string) => ({
      ...FILES["workflows/w.yaml"],
      steps: { ...FILES["workflows/w.yaml"].steps, wait: { sleep } },
    });

    const home = project({ ...FILES, "workflows/w.yaml": sleeping("1ms") });
    await cli(home, ["run", "--workflow", "w", "--id", "r"], env);
    await cli(home, answer, env);

    const lines = (await cli(home, ["export", "r"])).stdout;
    const folderWith = (sleep: string) =>
      project({ ...FILES, "workflows/w.yaml": sleeping(sleep), "r.jsonl": lines, ...files });
    return { env, lines, folderWith };
  }

  const EXPECTED = {
    output: { contains: "RECEIPT 7" },
    tools: { refund: { times: 1, with: { cents: 900 } } },
    cost: 1,
  };

  it("is run again on each model, with no tool, no person and no sleep, and judged", async () => {
    const { env, folderWith } = await exported({ "r.expect.yaml": EXPECTED });
    const dir = folderWith("30d");
    const models = "anthropic/claude-sonnet-4-5,anthropic/claude-haiku-4-5";

    const { status, stdout } = await cli(dir, ["test", "r.jsonl", "--live", "--model", models], env);

    expect(status).toBe(1);
    expect(stdout).toMatch(
      /^pass {2}r\.jsonl {2}anthropic\/claude-sonnet-4-5\nFAIL {2}r\.jsonl {2}anthropic\/claude-haiku/,
    );
    expect(stdout).toContain('Calls of refund with {"cents":900}: there should be 1, and there are 0.');
    expect(stdout).toContain("The recording has no result for refund");
    expect(stdout).toMatch(/MODEL +PASSED +TOKENS +COST +TIME\n.*sonnet.* 1 of 1 .*\n.*haiku.* 0 of 1 /);
    expect(existsSync(join(dir, "paid.txt"))).toBe(false);
  });

  it("meets the recorded denial again", async () => {
    const { env, folderWith } = await exported({ "r.expect.yaml": { output: { contains: "too much" } } }, [
      "deny",
      "r",
      "--reason",
      "Too much",
    ]);
    expect(await cli(folderWith("1ms"), ["test", ".", "--live"], env)).toMatchObject({ status: 0 });
  });

  it("fails on a new payment with no assertion at all, and names an approval that has gone", async () => {
    const { env, folderWith } = await exported();
    const dir = folderWith("1ms");

    expect(await cli(dir, ["test", ".", "--live", "--model", "anthropic/claude-haiku-4-5"], env)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('no result for refund {"cents":1,'),
    });

    write(dir, { "plugins/refund.js": FILES["plugins/refund.js"].replace("approval: true,", "") });
    expect((await cli(dir, ["test", "."])).stdout).toContain("refund would no longer ask for approval.");

    write(dir, { "r.expect.yaml": "tools:\n  refnd: 0\n" });
    expect((await cli(dir, ["test", "."])).stderr).toMatch(/r\.expect\.yaml:2: .*"refnd".*"refund"/);
  });

  it("is judged as it was recorded, and a flaw in either file is named with its line", async () => {
    const { lines, folderWith } = await exported({ "r.expect.yaml": { ...EXPECTED, cost: 0, tools: { refund: 0 } } });
    const dir = folderWith("1ms");

    expect((await cli(dir, ["test", ".", "--json"])).json()).toMatchObject([
      { passed: false, failures: [expect.stringMatching(/^Calls of refund/), expect.stringMatching(/at most \$0,/)] },
    ]);

    write(dir, { "r.expect.yaml": "cost: 1\noutput:\n  contain: x\n" });
    expect(await cli(dir, ["test", "."])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/r\.expect\.yaml:3:/),
    });

    write(dir, { "r.jsonl": lines.slice(0, lines.lastIndexOf('{"commit"') + 20) });
    expect(await cli(dir, ["test", "."])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^r\.jsonl:\d+: /),
    });
  });
});
