import { execFileSync } from "node:child_process";
import { chmodSync, lstatSync, readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./workspace.ts";

test("write_file makes missing folders, and says whether the file is new", async () => {
  const { call, read } = workspace();

  expect(await call("write_file", { path: "a/b/c", content: "é" })).toEqual({ path: "a/b/c", bytes: 2, created: true });
  expect(await call("write_file", { path: "a/b/c", content: "" })).toMatchObject({ created: false });
  expect(read("a/b/c")).toBe("");
});

test("write_file replaces neither a folder, a pipe nor a file too large to keep", async () => {
  const { call, at } = workspace({ "d/big": "" });
  execFileSync("mkfifo", [at("pipe")]);
  truncateSync(at("d/big"), 17 * 1024 * 1024);

  await expect(call("write_file", { path: "d", content: "" })).rejects.toThrow("is a folder");
  await expect(call("write_file", { path: "pipe", content: "" })).rejects.toThrow("not a regular file");
  await expect(call("write_file", { path: "d/big", content: "" })).rejects.toThrow("up to 16 MiB");
});

test("the journal keeps the prior content, or that there was none, for its owner alone", async () => {
  const { call, read, at, everything } = workspace({ old: "prior" });
  await call("write_file", { path: "old", content: "x" });
  await call("write_file", { path: "a/b/new", content: "x" });

  const named = (name: string) =>
    everything()
      .filter((path) => path.endsWith(name))
      .map(read);
  const changes = named("/change.json").map((json) => JSON.parse(json));

  expect(named("/before")).toEqual(["prior"]);
  expect(changes).toContainEqual(expect.objectContaining({ path: "a/b/new", before: null, newFolders: ["a/b", "a"] }));
  expect(lstatSync(at(".troupe/writes")).mode & 0o777).toBe(0o700);
});

test("an edit needs exactly one match, unless all is set", async () => {
  const { call, read } = workspace({ a: "x aaa x" });
  const edit = (input: object) => call("edit_file", { path: "a", new_text: "$&", ...input });

  await expect(edit({ old_text: "y" })).rejects.toThrow("does not occur");
  await expect(edit({ old_text: "x" })).rejects.toThrow("occurs 2 times");
  await expect(edit({ old_text: "aa" })).rejects.toThrow("occurs 2 times");
  await expect(edit({ old_text: "x", path: "b" })).rejects.toThrow("Use write_file");

  expect(await edit({ old_text: "x", all: true })).toEqual({ path: "a", replacements: 2 });
  expect(read("a")).toBe("$& aaa $&");
});

test.each([
  ["CRLF", "a\r\nb\r\nc\r\n", "\nb\nc", "\nB\n\nC", "a\r\nB\r\n\r\nC\r\n"],
  ["CRLF, adding a line", "a\r\nb\r\n", "a", "a\nz", "a\r\nz\r\nb\r\n"],
  ["mixed", "a\r\nb\nc\nd\r\ne\n", "b\nc\nd", "x\ny", "a\r\nx\ny\r\ne\n"],
])("an edit written with LF keeps the line endings: %s", async (_, before, old_text, new_text, after) => {
  const { call, read } = workspace({ a: before });

  await call("edit_file", { path: "a", old_text, new_text });
  expect(read("a")).toBe(after);
});

test.each<[string, (text: string) => Buffer]>([
  ["UTF-8 with a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16 LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16 BE without a BOM", (text) => Buffer.from(text, "utf16le").swap16()],
  ["Windows-1252", (text) => Buffer.from(text, "latin1")],
])("an edit keeps %s", async (_, save) => {
  const { call, at } = workspace({ a: save("café one") });

  await call("edit_file", { path: "a", old_text: "one", new_text: "deux ü" });
  expect(readFileSync(at("a"))).toEqual(save("café deux ü"));
});

test("an edit that would lose a character is refused", async () => {
  const { call } = workspace({ old: Buffer.from("café x", "latin1"), broken: Buffer.from("efbbbf78ff", "hex") });

  await expect(call("edit_file", { path: "old", old_text: "x", new_text: "→" })).rejects.toThrow("windows-1252");
  await expect(call("edit_file", { path: "broken", old_text: "x", new_text: "y" })).rejects.toThrow("damage");
});

test("a file keeps its mode, and a link to it stays a link", async () => {
  const { call, at, link, read } = workspace({ script: "x" });
  chmodSync(at("script"), 0o775);
  link("alias", "script");

  await call("edit_file", { path: "alias", old_text: "x", new_text: "y" });

  expect(read("script")).toBe("y");
  expect(lstatSync(at("script")).mode & 0o777).toBe(0o775);
  expect(lstatSync(at("alias")).isSymbolicLink()).toBe(true);
});

test("parallel edits to one file all land, even beside one that fails", async () => {
  const { call, read, link } = workspace({ a: "abcdef" });
  link("alias", "a");

  await Promise.allSettled(
    [..."abc?def"].map((letter, index) =>
      call("edit_file", { path: index % 2 ? "a" : "alias", old_text: letter, new_text: letter.toUpperCase() }),
    ),
  );

  expect(read("a")).toBe("ABCDEF");
});
