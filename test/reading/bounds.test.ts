import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { Allowance } from "../../services/reading/bounds/allowance.ts";
import { extract } from "../../services/reading/extract.ts";
import { Pool } from "../../services/reading/threads/pool.ts";
import { folder } from "../support/folder.ts";
import { settle } from "../support/virtual-clock.ts";
import { docx, paragraph, pdf } from "./documents.ts";

const MEGABYTE = 1024 * 1024;

test.each([
  ["huge.txt", () => Buffer.alloc(51 * MEGABYTE, "a"), /^Too large.*50 MiB/],
  ["long.txt", () => Buffer.alloc(8_000_001, "a"), /^Too long.*8 million/],
  ["dense.html", () => Buffer.from("<br>".repeat(500_001)), /^Too large.*500,000 tags/],
  ["swollen.docx", () => docx(paragraph(" ".repeat(33 * MEGABYTE))), /^Too large.*unpacks/],
  ["thick.pdf", () => pdf(Array(2001).fill([])), /^Too long.*2001 pages/],
])("%s is refused", async (name, make, reason) => {
  expect(await extract(name, make())).toEqual({ status: "failed", reason: expect.stringMatching(reason) });
});

test.each([
  ["time", { milliseconds: 1, growth: 1024 * MEGABYTE }, /^Too slow/],
  ["memory", { milliseconds: 60_000, growth: MEGABYTE }, /^Too large.*memory/],
])("a parser is stopped when it takes too much %s", async (_, bounds, reason) => {
  const bytes = pdf([Buffer.alloc(30 * MEGABYTE, "q Q ")]);
  await expect(new Pool({ threads: 1, ...bounds }).run("parse", { format: "pdf", bytes })).rejects.toThrow(reason);
});

test("a cancel stops a parser, and the next document is read", async () => {
  const cancel = new AbortController();
  const slow = extract("a.pdf", pdf([Buffer.alloc(30 * MEGABYTE, "q Q ")]), { signal: cancel.signal });

  await settle();
  cancel.abort(new Error("Enough."));

  await expect(slow).rejects.toThrow("Enough.");
  expect(await extract("b.html", Buffer.from("<p>Words."))).toMatchObject({ status: "extracted" });
});

test("work waits in order for its share, and one that gives up holds nobody back", async () => {
  const allowance = new Allowance(10);
  const started: string[] = [];
  const cancel = new AbortController();
  const start = (name: string, share: number, signal?: AbortSignal) =>
    allowance.spend(share, signal, () => new Promise(() => started.push(name))).catch(() => {});

  start("first", 6);
  start("large", 99, cancel.signal);
  start("small", 4);
  start("late", 1);
  await settle();
  expect(started).toEqual(["first"]);

  cancel.abort();
  await settle();
  expect(started).toEqual(["first", "small"]);
});

test("the bundle imports no parser at its start, finds its thread, and lets the process end", async () => {
  const dir = folder({ "package.json": { type: "module" }, "a.pdf": pdf([["Words."]]) });
  symlinkSync(resolve("node_modules"), join(dir, "node_modules"));
  for (const file of readdirSync("dist").filter((name) => name.endsWith(".js")))
    copyFileSync(join("dist", file), join(dir, file));

  const { metafile } = await build({
    entryPoints: ["extract.ts", "files.ts", "crawler/serve.ts"].map((file) => `services/reading/${file}`),
    ...{ outdir: dir, entryNames: "[name]", bundle: true, splitting: true, metafile: true },
    ...{ format: "esm", platform: "node", packages: "external" },
  });
  const loadedBy = (output: string): string[] =>
    (metafile.outputs[output]?.imports ?? [])
      .filter(({ kind }) => kind === "import-statement")
      .flatMap(({ path, external }) => (external ? path : loadedBy(path)));

  const entries = Object.keys(metafile.outputs).filter((output) => /\/(extract|files|serve)\.js$/.test(output));
  expect(new Set(entries.flatMap(loadedBy).filter((name) => !name.startsWith("node:")))).toEqual(new Set(["zod"]));

  const script = `import { extract } from "./extract.js"; import { readFileSync } from "node:fs";
    console.log((await extract("a.pdf", readFileSync("a.pdf"))).passages[0].text)`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: dir, timeout: 9000 });
  expect(String(output)).toBe("Words.\n");
});
