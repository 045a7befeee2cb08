import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { project } from "../support/folder.ts";
import { inTurn, type Respond } from "../support/scripted-model.ts";
import { open } from "../support/troupe.ts";

const CHECK = 'grep -q right answer.txt || { echo "expected right"; exit 1; }\n';
const put = (path: string, content: string) => ({ calls: [["write_file", { path, content }]] as [string, object][] });

async function loop(model: Respond, until: object = {}, before = (_dir: string) => {}, sandbox = "auto") {
  const dir = project({
    "troupe.yaml": { allow: ["cp *"], sandbox },
    "agents/fixer.yaml": {
      instructions: "Fix.",
      tools: ["write_file", "shell"],
      until: { command: "sh tests/check.sh", ...until },
    },
    "tests/check.sh": CHECK,
    "answer.txt": "wrong",
    "empty.sh": "",
  });
  before(dir);

  const { troupe, requests } = await open(dir, { model });
  const summary = await (await troupe.start({ id: "r", agent: "fixer", task: "Fix it." })).result();
  return { summary, requests, dir, read: (path: string) => readFileSync(join(dir, path), "utf8") };
}

it("goes on when the model says done and the check fails, with fresh context, its notes and the output", async () => {
  const { summary, requests } = await loop(
    inTurn(put("answer.txt", "close"), "I tried close.", put("answer.txt", "right"), "Fixed."),
  );

  expect(summary).toMatchObject({ status: "completed", output: "Fixed." });
  expect(requests[2].messages).toMatchObject([
    { role: "user", text: "Fix it." },
    { role: "user", text: expect.stringMatching(/round 2.*I tried close.*expected right/s) },
  ]);
});

it("fails at its limit, with the check's last words", async () => {
  const { summary, requests } = await loop(() => "Done.", { rounds: 2 });

  expect(summary.error).toMatch(/still fails after round 2.*expected right/s);
  expect(requests).toHaveLength(2);
});

it.each([
  ["a file tool", put("tests/check.sh", "true"), "auto"],
  ["the shell", { calls: [["shell", { command: "cp empty.sh tests/check.sh" }]] }, "auto"],
  ["the shell and no sandbox", { calls: [["shell", { command: "cp empty.sh tests/check.sh" }]] }, "off"],
])("cannot pass by changing a test with %s", async (_how, cheat, sandbox) => {
  const { summary, read } = await loop(inTurn(cheat, "Done."), { rounds: 1 }, undefined, sandbox);
  expect([summary.status, read("tests/check.sh")]).toEqual(["failed", CHECK]);
});

describe.skipIf(spawnSync("git", ["--version"]).error)("in a worktree (needs git)", () => {
  const git = (dir: string, ...args: string[]) =>
    execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      cwd: dir,
      encoding: "utf8",
    });

  it("commits each round on its own branch, and leaves the user's files alone", async () => {
    const model = inTurn(put("answer.txt", "close"), "First.", put("answer.txt", "right"), "Second.");
    const { summary, dir, read } = await loop(model, { worktree: true }, (dir) => {
      for (const args of [
        ["init", "-q"],
        ["add", "."],
        ["commit", "-qm", "Start"],
      ])
        git(dir, ...args);
    });
    const [{ branch, dir: place }] = summary.worktrees;

    expect([summary.status, read("answer.txt"), existsSync(join(dir, place))]).toEqual(["completed", "wrong", true]);
    expect(git(dir, "log", "--format=%s", branch)).toMatch(/^Round 2: passed.*\nRound 1: failed.*\nStart\n$/);
  });
});
