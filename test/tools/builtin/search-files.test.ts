import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { workspace } from "./workspace.ts";

test("a query is plain text, and each match has its file and line", async () => {
  const { call, at } = workspace({
    "a.ts": "fx\r\ncall f(x)\r\n",
    "b/c.txt": Buffer.from("\ufefff(x)", "utf16le"),
    binary: "\0f(x)\0\0\0",
  });
  execFileSync("mkfifo", [at("pipe")]);

  expect(await call("search_files", { query: "f(x)" })).toEqual({
    matches: [
      { path: "a.ts", line: 2, text: "call f(x)" },
      { path: "b/c.txt", line: 1, text: "f(x)" },
    ],
  });
});

test("regex, ignore_case, path and pattern narrow or widen a search", async () => {
  const { call } = workspace({ "src/a.ts": "TODO 1\ntodo x", "src/a.md": "todo 2", "b.ts": "todo 3" });
  const input = { query: "^todo \\d$", regex: true, ignore_case: true, path: "src", pattern: "*.ts" };

  expect(await call("search_files", input)).toEqual({ matches: [{ path: "src/a.ts", line: 1, text: "TODO 1" }] });
});

test("only a search that was really cut says so", async () => {
  const { call } = workspace({ a: "x\nx\nx\n" });

  expect(await call("search_files", { query: "x", limit: 2 })).toHaveProperty("note");
  expect(await call("search_files", { query: "x", limit: 3 })).not.toHaveProperty("note");
});

test("a match across two parts of a huge line is found once, and shown in brief", async () => {
  const { call } = workspace({ a: `${"x".repeat(512 * 1024 - 3)}needle${"x".repeat(900_000)}needle\nneedle` });

  expect(await call("search_files", { query: "needle" })).toEqual({
    matches: [
      { path: "a", line: 1, text: expect.stringMatching(/^…x{100}needlex{194}…$/) },
      { path: "a", line: 2, text: "needle" },
    ],
  });
});

test("a broken or catastrophic regex is an error, and the next search works", async () => {
  const { call } = workspace({ a: `${"a".repeat(80)}!` });

  await expect(call("search_files", { query: "(", regex: true })).rejects.toThrow("Invalid regular expression");
  await expect(call("search_files", { query: "(a+)+$", regex: true })).rejects.toThrow("takes too long");
  expect(await call("search_files", { query: "!" })).toHaveProperty("matches.length", 1);
});

test("a cancelled search stops", async () => {
  const search = workspace({ a: "x" }).call("search_files", { query: "x" }, { signal: AbortSignal.abort() });
  await expect(search).rejects.toThrow("aborted");
});
