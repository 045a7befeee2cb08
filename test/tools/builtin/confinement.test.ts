import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolsIn, workspace } from "./workspace.ts";

const READERS = {
  read_file: {},
  list_files: {},
  search_files: { query: "x" },
  edit_file: { old_text: "x", new_text: "y" },
};
const FILE_TOOLS = { ...READERS, write_file: { content: "y" } };

test("no file tool leaves the folder, by any route, even with approval", async () => {
  const { call, link, outside, write } = workspace();
  write("../project-two/file", "x");
  link("file", "../project-two/file");
  link("parent", outside);
  link("dangling", "../new");
  link("chain", "dangling");

  const paths = [
    "..",
    "../project-two/file",
    join(outside, "new"),
    "file",
    "parent/new/deep",
    "dangling",
    "chain/deep",
  ];
  for (const path of paths) {
    for (const [name, input] of Object.entries(FILE_TOOLS)) {
      await expect(call(name, { ...input, path }, { approved: true })).rejects.toThrow("outside the working folder");
    }
  }

  expect(await call("list_files", {})).toEqual({ files: [], total: 0 });
  expect(readdirSync(outside).sort()).toEqual(["project", "project-two"]);
});

test("a loop of links is an error", async () => {
  const { call, link } = workspace();
  link("self", "self");
  link("subtle", "missing/../subtle");

  for (const path of ["self", "subtle"]) {
    await expect(call("write_file", { path, content: "" })).rejects.toThrow("loop of symbolic links");
  }
});

test("a folder reached through a link works under both of its names", async () => {
  const { dir, outside } = workspace({ "..dots": "x" });
  const linked = join(outside, "linked");
  symlinkSync(dir, linked);
  const { call, approval } = toolsIn(linked);

  for (const base of [".", dir, linked]) {
    expect(await call("read_file", { path: join(base, "..dots") })).toBe("x");
    expect(await approval("write_file", { path: join(base, "troupe.yaml"), content: "" })).toBeTruthy();
  }
});

test("keys and the log are never read, listed, searched or edited, under any name", async () => {
  const { call, link } = workspace({ "app/.ENV.local": "x", ".troupe/log": "x", "config/keys": "x", open: "x" });
  link("notes", "app/.ENV.local");
  link("state", ".troupe");
  link(".env", "config/keys");
  link("app/.env.test", "../open");

  for (const path of [
    ".env",
    "app/.ENV.local",
    "a/../.troupe/log",
    "notes",
    "state/log",
    "config/keys",
    "app/.env.test",
  ]) {
    for (const [name, input] of Object.entries(READERS)) {
      await expect(call(name, { ...input, path }, { approved: true })).rejects.toThrow("is protected");
    }
  }

  expect(await call("list_files", {})).toEqual({ files: [{ path: "open", bytes: 1 }], total: 1 });
  expect(await call("search_files", { query: "x" })).toEqual({ matches: [{ path: "open", line: 1, text: "x" }] });
});

test.each([
  ...["troupe.yaml", "Troupe.YML", "troupe.prod.yaml", ".env", "app/.envrc", ".troupe/x", "src/../agents/a.yaml"],
  ...["workflows/w.yaml", "prompts/p.md", "PLUGINS/p.ts", "pluginſ/p.ts", "a/.git", "a/node_modules/b/c.js"],
])("writing %s asks every time", async (path) => {
  const { approval, call } = workspace();

  expect(await approval("write_file", { path, content: "" })).toEqual({ reason: expect.any(String) });
  await expect(call("write_file", { path, content: "" })).rejects.toThrow("not been approved");
  expect(await call("write_file", { path, content: "" }, { approved: true })).toHaveProperty("created", true);
});

test.each(["src/agents/a.ts", "docs/troupe.yaml", "plugins.md", ".gitignore", ".github/workflows/ci.yml", "prod.env"])(
  "writing %s needs no approval",
  async (path) => {
    expect(await workspace().approval("write_file", { path, content: "" })).toBe(false);
  },
);

test("a link to a protected path, or from one, asks too", async () => {
  const { approval, link } = workspace({ "src/tools/a.ts": "x" });
  link("innocent", "troupe.yaml");
  link("plugins", "src/tools");

  expect(await approval("write_file", { path: "innocent", content: "" })).toEqual({
    reason: expect.stringContaining('leads to "troupe.yaml"'),
  });
  for (const path of ["plugins/a.ts", "src/tools/a.ts"]) {
    expect(await approval("edit_file", { path, old_text: "x", new_text: "y" })).toBeTruthy();
  }
});

test("nobody is asked to approve what would be refused anyway", async () => {
  const { approval } = workspace();

  await expect(approval("write_file", { path: "../a", content: "" })).rejects.toThrow("outside");
  await expect(approval("edit_file", { path: ".env", old_text: "x", new_text: "y" })).rejects.toThrow("protected");
});
