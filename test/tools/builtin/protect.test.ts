import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./workspace.ts";

const WORKTREE = ".troupe/worktrees/one";

test("tools work in the call's folder, and the journal stays in the project's", async () => {
  const { call, at, read } = workspace({ a: "project", [`${WORKTREE}/a`]: "worktree" });
  const there = { dir: at(WORKTREE) };

  await call("edit_file", { path: "a", old_text: "work", new_text: "my " }, there);
  await call("write_file", { path: "b", content: "" }, there);

  expect(await call("read_file", { path: "a" }, there)).toBe("my tree");
  expect(await call("shell", { command: "cat a" }, there)).toBe("my tree");
  expect(await call("list_files", {}, there)).toMatchObject({ total: 2 });
  expect(await call("search_files", { query: "tree" }, there)).toMatchObject({ matches: [{ path: "a" }] });
  await expect(call("read_file", { path: at("a") }, there)).rejects.toThrow("outside the working folder");

  expect(read("a")).toBe("project");
  expect(readdirSync(there.dir)).toEqual(["a", "b"]);
  expect(existsSync(at(".troupe/writes"))).toBe(true);
});

test("an allowed command asks before it reaches up from a worktree into .troupe", async () => {
  const { approval, at } = workspace({ [`${WORKTREE}/a`]: "" });
  const there = { dir: at(WORKTREE), allow: ["cat *"] };

  expect(await approval("shell", { command: "cat a" }, there)).toBe(false);
  expect(await approval("shell", { command: "cat ../../log.db" }, there)).toHaveProperty("reason");
});

test("a working folder that is gone is named as the cause", async () => {
  const { call, at } = workspace();
  await expect(call("write_file", { path: "a", content: "" }, { dir: at(WORKTREE) })).rejects.toThrow("is gone");
});

test.each([
  [["*.test.{ts,js}"], ["a.test.ts", "src/.in/B.TEST.js", "x.test.ts/a"], ["a.ts", "a.test.tsx"]],
  [["test"], ["test", "test/a", "pkg/Test/in/.a", "test/a\nb"], ["tests/a", "latest"]],
  [["test/"], ["test/a", "pkg/test/in/a", "src/../teſt/a"], ["test", "bin/test"]],
  [
    ["/check.sh", "./ci/"],
    ["check.sh", "ci/a"],
    ["in/check.sh", "in/ci/a"],
  ],
  [
    ["src/*.snap", "spec/**"],
    ["src/a.snap", "spec/in/a"],
    ["src/in/a.snap", "pkg/src/a.snap"],
  ],
  [["test/", "!test/new/"], ["test/a"], ["test/new/a"]],
  [["."], ["a", "in/b"], []],
])("protect %j refuses %j, even with approval, and lets %j be", async (protect, refused, free) => {
  const { call, approval } = workspace();
  const context = { protect, approved: true };

  for (const path of refused) {
    const edit = { path, old_text: "x", new_text: "y" };
    await expect(call("write_file", { path, content: "" }, context)).rejects.toThrow("Fix the code instead");
    await expect(call("edit_file", edit, context)).rejects.toThrow("Fix the code instead");
    await expect(approval("edit_file", edit, context)).rejects.toThrow("Fix the code instead");
  }
  for (const path of free) expect(await approval("write_file", { path, content: "" }, context)).toBe(false);
});

test("protect holds through a link in either direction, and does not stop reading", async () => {
  const { call, link } = workspace({ "test/a": "x", plain: "x" });
  link("innocent", "test");
  link("test/b", "../plain");
  const context = { protect: ["test/"] };

  for (const path of ["innocent/a", "innocent/new", "test/b"]) {
    await expect(call("write_file", { path, content: "" }, context)).rejects.toThrow("Fix the code instead");
  }
  expect(await call("read_file", { path: "test/a" }, context)).toBe("x");
});
