import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./workspace.ts";

type Project = ReturnType<typeof workspace>;

const WRITE = { path: "in/a", content: "new" };
const visible = ({ everything }: Project) => everything().filter((path) => !path.startsWith(".troupe"));

test("several changes to one file unwind, and a repeat changes nothing even after an older undo", async () => {
  const { call, undo, read, at } = workspace({ "in/a": "old" });
  const edit = { path: "in/a", old_text: "new", new_text: "old" };
  chmodSync(at("in/a"), 0o750);
  await call("write_file", WRITE, { key: "first" });
  await call("edit_file", edit, { key: "second" });
  chmodSync(at("in/a"), 0o600);

  await undo("edit_file", edit, "second");
  expect(read("in/a")).toBe("new");

  await undo("write_file", WRITE, "first");
  await undo("edit_file", edit, "second");
  expect(read("in/a")).toBe("old");
  expect(lstatSync(at("in/a")).mode & 0o777).toBe(0o750);
});

test("a created file goes, with those of its new folders that are empty", async () => {
  const project = workspace();
  const input = { path: "old/shared/own/a", content: "" };
  mkdirSync(project.at("old"));
  await project.call("write_file", input, { key: "k" });
  project.write("old/shared/theirs", "");

  await project.undo("write_file", input, "k");

  expect(visible(project)).toEqual(["old", "old/shared", "old/shared/theirs"]);
});

function swapForLink({ at, link }: Project, path: string): void {
  renameSync(at(path), at("moved"));
  link(path, at("moved"));
}

test.each<[string, (project: Project) => void]>([
  ["it has changed since", ({ write }) => write("in/a", "theirs")],
  ["it is gone", ({ at }) => rmSync(at("in/a"))],
  ["is now a link", (project) => swapForLink(project, "in/a")],
  ["a folder above it, is now a link", (project) => swapForLink(project, "in")],
  ["record in .troupe/writes/ is gone", ({ at }) => rmSync(at(".troupe"), { recursive: true })],
])("an undo is refused, and touches nothing: %s", async (cause, meddle) => {
  for (const files of [{}, { "in/a": "old" }]) {
    const project = workspace(files);
    await project.call("write_file", WRITE, { key: "k" });
    meddle(project);
    const before = project.everything();

    await expect(project.undo("write_file", WRITE, "k")).rejects.toThrow(cause);
    expect(project.everything()).toEqual(before);
  }
});

test("a change in a worktree is undone there, unless the worktree is gone", async () => {
  const { call, undo, read, at } = workspace({ "in/a": "new", ".troupe/worktrees/one/in/a": "old" });
  const dir = at(".troupe/worktrees/one");
  await call("write_file", WRITE, { key: "first", dir });
  await undo("write_file", WRITE, "first", { dir });
  expect([read("in/a"), read(".troupe/worktrees/one/in/a")]).toEqual(["new", "old"]);

  await call("write_file", WRITE, { key: "second", dir });
  rmSync(dir, { recursive: true });

  await expect(undo("write_file", WRITE, "second", { dir })).rejects.toThrow(`${dir}, is gone`);
  await undo("write_file", WRITE, "first", { dir });
});
