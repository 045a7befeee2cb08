import { cpSync, existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Files, folder, write } from "../support/folder.ts";

/** What running an example in place leaves behind. */
const LEFTOVERS = [".troupe", ".env", "refunds.jsonl", "out"];

/** A copy of an example, which goes when the test ends. */
export function example(name: string, more: Files = {}) {
  const dir = folder();
  cpSync(join("examples", name), dir, { recursive: true, filter: (path) => !LEFTOVERS.includes(basename(path)) });
  write(dir, more);
  return dir;
}

/** What the refund example has paid. */
export function ledgerIn(dir: string): { order: string; cents: number }[] {
  const path = join(dir, "refunds.jsonl");
  const lines = existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
  return lines.map((line) => JSON.parse(line));
}
