import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loopIn } from "./loop.ts";
import { hasGit, toolsIn, workspace } from "./workspace.ts";

const ALONE = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
const TOP = ".troupe/worktrees/r1";
const WORKTREE = { worktree: true };

function repository(files: Record<string, string> = { code: "old", "test/a": "a" }) {
  const project = workspace(files, ALONE);
  const env = { PATH: process.env.PATH, ...ALONE };
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: project.dir, env, encoding: "utf8", stdio: "pipe" }).trim();

  git("init", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Start");

  function script(path: string, text: string): void {
    project.write(path, `#!/bin/sh\n${text}\n`);
    chmodSync(project.at(path), 0o755);
  }

  /** A loop whose git is killed in one subcommand, having done this much. */
  function dyingIn(subcommand: string, remains: string) {
    const real = `PATH='${process.env.PATH}' git "$@"`;
    script(
      "../bin/git",
      `case " $* " in *" ${subcommand} "*) ${remains.replace("GIT", () => real)}; kill -9 $$;; esac\n${real}`,
    );
    return loopIn(toolsIn(project.dir, { ...ALONE, PATH: `${project.at("../bin")}:${process.env.PATH}` }));
  }

  return { ...project, ...loopIn(project), git, script, dyingIn, there: { dir: project.at(TOP) } };
}

test("a worktree without git says what is missing", async () => {
  const { prepare } = loopIn(workspace({}, { PATH: "/nowhere" }));
  await expect(prepare(WORKTREE)).rejects.toThrow("not on the PATH");
});

describe.skipIf(!hasGit)("worktrees (needs git)", () => {
  test("rounds are committed on their own branch, and the user's files, index and branch stay", async () => {
    const { git, write, read, at, dir, script, there } = repository();
    write("code", "staged");
    git("add", "code");
    write("test/a", "unstaged");
    git("config", "commit.gpgSign", "true");
    for (const hook of ["post-checkout", "pre-commit", "reference-transaction"]) script(`.git/hooks/${hook}`, "exit 1");
    const users = () => [git("status", "--porcelain", "--branch"), git("rev-parse", "HEAD"), read("code")];
    const before = users();

    // As in a git hook.
    const { prepare, check } = loopIn(
      toolsIn(dir, { ...ALONE, GIT_DIR: at(".git"), GIT_INDEX_FILE: at(".git/index") }),
    );
    expect(await prepare(WORKTREE)).toEqual({ worktree: { dir: TOP, branch: "troupe/r1" } });
    write(`${TOP}/code`, "new");
    write(`${TOP}/added`, "");
    write(`${TOP}/test/a`, "weakened");
    const first = await check({ command: "false", summary: "--amend $(exit 1) `it's`\0" }, there);

    expect(first).toMatchObject({ passed: false, restored: ["test/a"], commit: git("rev-parse", "troupe/r1") });
    expect(git("log", "-1", "--format=%an|%B", "troupe/r1")).toMatch(
      "Troupe|Round 1: failed\n\n--amend $(exit 1) `it's`\n",
    );
    expect(git("diff", "--name-only", "main", "troupe/r1")).toBe("added\ncode");
    expect(await check({ round: 2 }, there)).not.toHaveProperty("commit");

    git("config", "user.name", "Ada");
    git("config", "user.email", "ada@example.com");
    await check({ round: 3, command: "rm added" }, there);

    expect(git("log", "-1", "--format=%an|%s", "troupe/r1")).toBe("Ada|Round 3: passed");
    expect(git("-C", TOP, "status", "--porcelain")).toBe("");
    expect(users()).toEqual(before);
  });

  test("a round that is cut short is committed once, without its changes to the tests", async () => {
    const { prepare, restore, write, git, there } = repository();
    await prepare(WORKTREE);
    write(`${TOP}/code`, "half done");
    write(`${TOP}/test/a`, "weakened");

    for (const _attempt of [1, 2]) await restore({ round: 2 }, { ...there, key: "same" });

    expect(git("log", "--format=%s", "main..troupe/r1")).toBe("Round 2: unfinished");
    expect(git("diff", "--name-only", "main", "troupe/r1")).toBe("code");
  });

  test("a project in a subfolder works in that subfolder, and so does a loop within its loop", async () => {
    const { at, read, write } = repository({ "app/code": "old" });
    const tools = toolsIn(at("app"), ALONE);
    const outer = { dir: at(`app/${TOP}/app`) };

    expect((await loopIn(tools).prepare(WORKTREE)).worktree?.dir).toBe(`${TOP}/app`);
    await loopIn(tools).check({ command: "printf new > code" }, outer);

    const { worktree } = await loopIn(tools, "/fix").prepare(WORKTREE, outer);
    expect(worktree?.branch).toMatch(/^troupe\/r1-fix-\w{8}$/);
    expect(read(join("app", worktree?.dir ?? "", "code"))).toBe("new");

    write("fresh/code", "");
    await expect(loopIn(toolsIn(at("fresh"), ALONE)).prepare(WORKTREE)).rejects.toThrow("has been committed");
  });

  test("ids that git would refuse or confuse get branches of their own, at once", async () => {
    const { prepare } = repository();
    const made = await Promise.all(["a-b", "A..b", "a b", "日本"].map((run) => prepare(WORKTREE, { run })));

    expect(new Set(made.map(({ worktree }) => worktree?.branch)).size).toBe(4);
  });

  test("no repository, no commit and somebody else's branch are each named", async () => {
    const bare = workspace({}, ALONE);
    const fenced = loopIn(toolsIn(bare.dir, { ...ALONE, GIT_CEILING_DIRECTORIES: bare.outside }));
    await expect(fenced.prepare(WORKTREE)).rejects.toThrow("no repository");

    const { git, prepare } = repository();
    git("branch", "troupe/r1");
    await expect(prepare(WORKTREE)).rejects.toThrow("The branch troupe/r1 is in the way");

    git("checkout", "--orphan", "empty");
    await expect(prepare(WORKTREE)).rejects.toThrow("no commit yet");
  });

  test.each([
    ["branch", "mkdir $2/.git/refs/heads/troupe; touch $2/.git/refs/heads/troupe/r1.lock"],
    ["worktree", "true"],
    ["worktree", `GIT; rm $2/${TOP}/test/a; touch $2/.git/worktrees/r1/locked $2/.git/worktrees/r1/index.lock`],
  ])("a prepare that died in git %s is finished by a repeat (%#)", async (subcommand, remains) => {
    const { dyingIn, prepare, write, read, git } = repository();
    await expect(dyingIn(subcommand, remains).prepare(WORKTREE)).rejects.toThrow("Git failed");

    const made = await prepare(WORKTREE);
    expect(git("-C", TOP, "status", "--porcelain", "--branch")).toBe("## troupe/r1");

    write(`${TOP}/code`, "work");
    expect(await prepare(WORKTREE)).toEqual(made);
    expect(read(`${TOP}/code`)).toBe("work");
  });

  test.each([
    ["add", "touch $2/../../../.git/worktrees/r1/index.lock"],
    ["update-ref", "GIT"],
  ])("a check that died in git %s commits once, and reports it", async (subcommand, remains) => {
    const { dyingIn, prepare, check, git, there, read } = repository();
    const [request, context] = [{ command: "printf + >> code" }, { ...there, key: "same" }];
    await prepare(WORKTREE);
    await expect(dyingIn(subcommand, remains).check(request, context)).rejects.toThrow("Git failed");

    const result = await check(request, context);

    expect(result).toMatchObject({ passed: true, commit: git("rev-list", "main..troupe/r1") });
    expect(await check(request, context)).toEqual(result);
    expect(read(`${TOP}/code`)).toBe("old+");
  });

  test("nothing is committed from a worktree that has left its branch or lost its .git", async () => {
    const { prepare, check, git, write, at, there } = repository();
    await prepare(WORKTREE);
    write("mine", "");

    git("-C", TOP, "checkout", "-b", "other");
    await expect(check({}, there)).rejects.toThrow("has left its branch");

    rmSync(at(`${TOP}/.git`));
    await expect(check({}, there)).rejects.toThrow("lost its .git");
    expect(git("status", "--porcelain")).toBe("?? mine");
    expect(existsSync(at(`${TOP}/code`))).toBe(true);
  });
});
