// What `troupe show` tells someone who comes back to a run.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { project, write } from "../support/folder.ts";
import { hasGit } from "../tools/builtin/workspace.ts";
import { example } from "./example.ts";

it("says whether the check passes and what was written, of the newest run unless one is named", async () => {
  const dir = example("fix-tests");

  await cli(dir, ["run", "--agent", "fixer", "Make the tests pass", "--id", "fix", "--max-cost", "0.01"]);
  expect((await cli(dir, ["show"])).stdout).toMatch(
    /Run fix is waiting.*\n"node --test" (failed|has not been checked)/,
  );

  await cli(dir, ["resume", "fix", "--max-cost", "1"]);
  expect((await cli(dir, ["show"])).stdout).toContain(
    '"node --test" passed in round 2.\nIt wrote:\n  src/median.mjs\n',
  );
  expect((await cli(dir, ["show", "fix", "--json"])).json()).toMatchObject({
    checks: [{ run: "fix", round: 2, passed: true, isStale: false }],
    files: ["src/median.mjs"],
  });
});

it("counts a workflow's steps, and admits what it cannot know of shell commands", async () => {
  const steps = {
    note: { tool: "write_file", with: { path: "a.txt", content: "a" } },
    copy: { tool: "shell", needs: ["note"], with: { command: "cp a.txt b.txt" } },
  };
  const dir = project({ "workflows/w.yaml": { steps } });

  expect(await cli(dir, ["show"])).toMatchObject({ status: 2, stderr: expect.stringContaining("no run yet") });
  await cli(dir, ["run", "--workflow", "w", "--allow", "cp *"]);
  expect((await cli(dir, ["show"])).stdout).toContain("It wrote:\n  a.txt\nA shell command ran too, and may have");
});

it.skipIf(!hasGit)(
  "suggests a fork of a failed loop, which makes its edits again in its own worktree (needs git)",
  async () => {
    const dir = example("fix-tests");
    const agent = readFileSync(join(dir, "agents/overnight.yaml"), "utf8");
    const git = (...args: string[]) =>
      execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
        cwd: dir,
        encoding: "utf8",
      });

    write(dir, { "agents/overnight.yaml": agent.replace("turns: 200", "turns: 4") });
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "Start"],
    ])
      git(...args);

    const failed = await cli(dir, ["run", "--agent", "overnight", "Make the tests pass", "--id", "night"]);
    expect(failed.stderr).toContain("troupe fork night");

    write(dir, { "agents/overnight.yaml": agent });
    expect((await cli(dir, ["fork", "night"])).status).toBe(0);
    expect(git("diff", "--name-only", "HEAD", "troupe/night-fork")).toBe("src/median.mjs\n");
  },
);

it("suggests no fork where the fault is the workflow's own", async () => {
  const dir = project({
    "workflows/w.yaml": { steps: { a: { tool: "read_file", with: { path: "{{ input.no.such }}" } } } },
  });
  const { status, stderr } = await cli(dir, ["run", "--workflow", "w"]);

  expect([status, stderr.includes("troupe fork")]).toEqual([1, false]);
});

it("does not report an erasure where there is no log to erase from", async () => {
  const { status, stderr } = await cli(project({}), ["forget", "--subject", "customer-8", "--yes"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("this folder has no log")]);
});
