// What `troupe show` tells someone who comes back to a run.
import { expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { project } from "../support/folder.ts";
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

it("does not report an erasure where there is no log to erase from", async () => {
  const { status, stderr } = await cli(project({}), ["forget", "--subject", "customer-8", "--yes"]);
  expect([status, stderr]).toEqual([2, expect.stringContaining("this folder has no log")]);
});
