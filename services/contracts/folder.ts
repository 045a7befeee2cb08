// The folder may hold the user's own files, so only those that bear the mark are ever replaced or removed.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Problem } from "../../commands/problem.ts";
import { messageOf } from "../../events/failure.ts";
import type { JsonObject } from "../../events/json.ts";
import { laidOut } from "./layout.ts";

const MARK = "Written by `troupe contracts`. Do not edit.";

/** Makes the folder hold these contracts, and none from an earlier time. */
export function writeContracts(dir: string, contracts: ReadonlyMap<string, JsonObject>): void {
  const files = new Map([...contracts].map(([path, contract]) => [join(dir, path), textOf(contract)]));

  try {
    replaceFiles(files);
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem("storage", `The contracts cannot be written to ${dir}: ${messageOf(error)}.`);
  }
}

function replaceFiles(files: ReadonlyMap<string, string>): void {
  const paths = [...files.keys()];

  const foreign = paths.find((path) => existsSync(path) && !isMarked(path));
  if (foreign) throw new Problem("invalid", `${foreign} was not written by Troupe. Move it, or name another folder.`);

  for (const folder of new Set(paths.map((path) => dirname(path)))) {
    mkdirSync(folder, { recursive: true });
    for (const path of markedIn(folder)) if (!files.has(path)) rmSync(path);
  }
  for (const [path, text] of files) writeFileSync(path, text);
}

function textOf({ $schema, ...contract }: JsonObject): string {
  const marked: JsonObject = $schema ? { $schema, $comment: MARK, ...contract } : { "x-comment": MARK, ...contract };
  return `${laidOut(marked)}\n`;
}

function markedIn(folder: string): string[] {
  const paths = readdirSync(folder).map((name) => join(folder, name));
  return paths.filter((path) => path.endsWith(".json") && isMarked(path));
}

function isMarked(path: string): boolean {
  return Boolean(statSync(path, { throwIfNoEntry: false })?.isFile()) && readFileSync(path, "utf8").includes(MARK);
}
