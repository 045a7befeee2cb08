import { execFileSync } from "node:child_process";
import { chmodSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Outcome } from "../../commands/letter.ts";
import { type FileListing, LIST_FILES, READ_FILE, type Reading } from "../../commands/reading.ts";
import { localBus } from "../../infra/bus/local.ts";
import { serveFiles } from "../../services/reading/files.ts";
import { type Files, folder } from "../support/folder.ts";
import { PNG } from "./documents.ts";

function doneWith<Value>(outcome: Outcome) {
  if (outcome.status !== "done") throw new Error(JSON.stringify(outcome));
  return outcome.value as Value;
}

/** The project is the folder `project` among the files. */
function serve(files: Files) {
  const around = folder(files);
  const dir = join(around, "project");
  const bus = localBus();
  serveFiles({ dir, bus });

  async function ask<Value>(subject: string, input: object, signal?: AbortSignal) {
    return doneWith<Value>(await bus.request<Outcome>(subject, { input }, { signal }));
  }

  const list = async (path: string, mayLeave = false) =>
    doneWith<FileListing>((await ask<Outcome[]>(LIST_FILES, [{ path, mayLeave }]))[0]);
  const read = (path: string, more = {}, signal?: AbortSignal) =>
    ask<Reading>(READ_FILE, { path, mayLeave: false, ...more }, signal);
  const sources = async (path: string, mayLeave = false) => (await list(path, mayLeave))?.map(({ source }) => source);

  return { around, dir, list, read, sources };
}

const refused = (reason: RegExp) => ({ status: "failed", reason: expect.stringMatching(reason) });

test("a folder's listing leaves out what is ignored, private or linked", async () => {
  const hidden = ["a.log", ".env.local", ".troupe/log", ".git/config", "node_modules/a/a.md"];
  const { dir, sources } = serve({
    "project/.gitignore": "*.log\r\n",
    "project/docs/Été 1.MD": "a",
    ...Object.fromEntries(hidden.map((name) => [`project/docs/${name}`, "a"])),
  });
  symlinkSync("Été 1.MD", join(dir, "docs/link.md"));

  expect(await sources("docs")).toEqual(["docs/Été 1.MD"]);
  expect(await sources("docs/a.log")).toEqual(["docs/a.log"]);
  expect(await sources("missing")).toBeUndefined();
  expect(await sources("docs/a.log/under")).toBeUndefined();
});

test("a file has one source however its path is spelt", async () => {
  const { around, dir, sources } = serve({ "project/docs/a.md": "a" });
  symlinkSync(join(dir, "docs"), join(around, "shortcut"));

  for (const path of [".", "docs/", "./docs//a.md", "../project/docs", join(dir, "docs"), "../shortcut", ".."]) {
    expect(await sources(path, true), path).toEqual(["docs/a.md"]);
  }
});

test("a private file is neither listed nor read, by any name", async () => {
  const files = { "project/.env": "a", "project/.git/config": "a", "project/keys": "a", "other/.env": "a" };
  const { dir, list, read, sources } = serve(files);
  symlinkSync(".env", join(dir, "notes.md"));
  symlinkSync("keys", join(dir, ".env.production"));

  for (const path of [".env", "notes.md", "keys", ".git/config", "../other/.env"]) {
    await expect(list(path, true), path).rejects.toThrow("is private");
    expect(await read(path, { mayLeave: true }), path).toEqual(refused(/is private/));
  }
  expect(await sources("..", true)).toEqual([]);
});

test("what is outside needs leave, through links too, and honours its own .gitignore", async () => {
  const files = {
    "project/.gitignore": "*.md",
    "other/a.md": "a",
    "other/b.txt": "b",
    "other/.gitignore": ".*\n*.txt",
  };
  const { around, dir, list, read, sources } = serve(files);
  symlinkSync("../other", join(dir, "link"));

  for (const path of ["../other/a.md", "link/a.md", join(around, "other/a.md"), "../missing"]) {
    await expect(list(path)).rejects.toThrow("outside the project");
    expect(await read(path)).toEqual(refused(/outside the project/));
  }

  expect(await sources("link", true)).toEqual([join(around, "other/a.md")]);
  expect(await read("link/a.md", { mayLeave: true })).toMatchObject({ status: "extracted" });
});

test("a folder that cannot be read fails the listing", async () => {
  const { around, dir, list, read } = serve({ "project/docs/closed/a.md": "a" });
  await list("docs");

  // Permissions mean nothing to root.
  const isRoot = process.geteuid?.() === 0;
  chmodSync(around, 0o755);
  chmodSync(join(dir, "docs/closed"), 0);
  if (isRoot) process.seteuid?.(65534);

  try {
    await expect(list("docs")).rejects.toThrow(/docs\/closed.*is closed to this user/);
    expect(await read("docs/closed/a.md")).toMatchObject({ ...refused(/^Closed/), isTransient: true });
  } finally {
    if (isRoot) process.seteuid?.(0);
    chmodSync(join(dir, "docs/closed"), 0o755);
  }
});

test("a stamp changes with an edit that keeps size and time, and only then", async () => {
  const { dir, list } = serve({ "project/a.md": "" });
  const save = (text: string) => {
    writeFileSync(join(dir, "a.md"), text);
    utimesSync(join(dir, "a.md"), 1000, 1000);
  };

  save("one");
  const before = await list(".");
  expect(await list(".")).toEqual(before);

  save("two");
  expect(await list(".")).not.toEqual(before);
});

test("content that is known is unchanged, and a file that was removed is gone", async () => {
  const { read } = serve({ "project/a.md": "Words." });
  const { hash } = (await read("a.md")) as { hash: string };

  expect(await read("a.md", { known: hash })).toEqual({ status: "unchanged" });
  expect(await read("a.md", { known: "other" })).toMatchObject({ status: "extracted", hash });
  expect(await read("b.md")).toEqual({ status: "gone" });
});

test("what is huge, or no file, is reported without being read", async () => {
  const { dir, read } = serve({ "project/big.txt": "a".repeat(9000), "project/film.mp4": PNG });
  for (const name of ["big.txt", "film.mp4"]) truncateSync(join(dir, name), 3 * 1024 ** 3);
  execFileSync("mkfifo", [join(dir, "pipe")]);

  expect(await read("big.txt")).toEqual(refused(/^Too large/));
  expect(await read("film.mp4")).toMatchObject({ status: "skipped", reason: expect.stringMatching(/^Binary/) });
  expect(await read("pipe")).toMatchObject({ status: "skipped", reason: expect.stringMatching(/^Not a file/) });
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is reported", async () => {
  const { dir, read, sources } = serve({ "project/.keep": "" });
  writeFileSync(Buffer.from(`${dir}/caf\xe9.md`, "latin1"), "a");

  expect(await sources(".")).toContain("caf\ufffd.md");
  expect(await read("caf\ufffd.md")).toEqual(refused(/Rename it/));
});

test("a cancelled read says so", async () => {
  await expect(serve({ "project/a.md": "a" }).read("a.md", {}, AbortSignal.abort())).rejects.toThrow("cancelled");
});
