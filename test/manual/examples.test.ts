// The examples that only the manual uses. test/e2e/examples.test.ts runs the others.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { example } from "../e2e/example.ts";
import { cli } from "../support/cli.ts";
import { startGateway } from "../support/cluster.ts";

const PROJECTS = readdirSync("examples").filter((name) => existsSync(`examples/${name}/troupe.yaml`));

/** The file stays in the repository, where "troupe" is the built package, and works in a copy of its folder. */
async function runScript(name: string, cwd: string, args: string[] = [], env = {}) {
  const command = [resolve("node_modules/.bin/jiti"), resolve("examples/library", name), ...args];
  return (await promisify(execFile)(process.execPath, command, { cwd, env })).stdout;
}

it.each(PROJECTS)("the %s example passes troupe check", async (name) => {
  const dir = example(name);
  if (name === "tickets") await cli(dir, ["kb", "add", "handbook", "handbook"]);

  expect((await cli(dir, ["check", "--json"])).json()).toMatchObject({ problems: [], warnings: [] });
});

it("start.ts follows a run to its end", async () => {
  expect(await runScript("start.ts", example("library"))).toMatch(
    /^agent\.started\n.*agent\.completed\ncompleted Thank you for your order\.\n$/s,
  );
});

it("steer.ts approves with an edit, the projection counts its run, and the provider in code answers", async () => {
  const dir = example("library");

  expect(await runScript("steer.ts", dir)).toMatch(/^Many thanks\.\n1 workflow\.started/);
  expect((await cli(dir, ["sql", "SELECT runs FROM daily_runs", "--json"])).json()).toEqual([{ runs: 1 }]);
  expect((await cli(dir, ["run", "--agent", "writer", "Hello", "--model", "count/any"])).stdout).toBe("1\n");
});

it("client.ts follows a run to its end, through a gateway", async () => {
  const dir = example("library");
  const { url, token } = await startGateway(dir, [], {}, onTestFinished);

  expect(await runScript("client.ts", dir, [url], { TROUPE_TOKEN: token })).toMatch(
    /agent\.completed\nThank you for your order\.\n$/,
  );
});

it("writer.test.ts passes", async () => {
  expect(await runScript("writer.test.ts", example("library"))).toMatch(/pass 1\n.*fail 0/);
});
