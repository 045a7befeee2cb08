import { execFileSync } from "node:child_process";
import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "./workspace.ts";

const NOTE = /\[Cut (after|inside) line \d+\. To go on, call read_file with offset (\d+)(?: and column (\d+))?\.\]$/;

test.each(["", "one\r\ntwo", "é 😀\n"])("a small file is returned exactly: %j", async (text) => {
  expect(await workspace({ a: text }).call("read_file", { path: "a" })).toBe(text);
});

test("UTF-16 is read as text", async () => {
  const { call } = workspace({ a: Buffer.from("\ufeffnaïve", "utf16le") });
  expect(await call("read_file", { path: "a" })).toBe("naïve");
});

test("offset and limit choose lines, and a note says how to go on", async () => {
  const { call } = workspace({ a: "1\n2\n3\n4\n" });

  expect(await call("read_file", { path: "a", offset: 2, limit: 2 })).toBe(
    "2\n3\n[Cut after line 3. To go on, call read_file with offset 4.]",
  );
  expect(await call("read_file", { path: "a", offset: 4, limit: 1 })).toBe("4\n");
  await expect(call("read_file", { path: "a", offset: 9 })).rejects.toThrow("ends at line 4");
});

test("following the notes yields a large file whole, even through very long lines", async () => {
  const text = `${"short é\n".repeat(9000)}a${"😀".repeat(150_000)}\n${"x".repeat(40_000)}\nend`;
  const { call } = workspace({ a: text });

  let whole = "";
  for (let position: object | undefined = {}; position; ) {
    const page: string = await call("read_file", { path: "a", ...position });
    const note = NOTE.exec(page);

    expect(page.length).toBeLessThan(40_200);
    expect(page).not.toMatch(/\p{Cs}/u);
    whole += note ? page.slice(0, note.index - (note[1] === "inside" ? 1 : 0)) : page;
    position = note ? { offset: Number(note[2]), column: Number(note[3] ?? 1) } : undefined;
  }

  expect(whole === text).toBe(true);
});

test("the start of a file too large for any buffer can be read", async () => {
  const { call, at } = workspace({ huge: "line\n".repeat(100_000) });
  truncateSync(at("huge"), 8 * 1024 ** 3);

  expect(await call("read_file", { path: "huge", limit: 1 })).toMatch(/^line\n\[Cut/);
});

test("what is not a text file is refused, with the reason", async () => {
  const { call, at } = workspace({ "d/a.png": Buffer.from("89504e470d0a1a0a0000000d", "hex") });
  execFileSync("mkfifo", [at("pipe")]);

  await expect(call("read_file", { path: "d/a.png" })).rejects.toThrow("binary");
  await expect(call("read_file", { path: "pipe" })).rejects.toThrow("not a regular file");
  await expect(call("read_file", { path: "d" })).rejects.toThrow("is a folder");
  await expect(call("read_file", { path: "gone" })).rejects.toThrow('"gone" does not exist');
  await expect(call("read_file", { path: "d/a.png/b" })).rejects.toThrow("as if it were a folder");
});
