import { existsSync, readdirSync, realpathSync, type Stats, statSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { Problem } from "../../../commands/problem.ts";

const KINDS = 'A "url" is postgres://…, mongodb://…, or the path of a SQLite file';

/** The real path of a database that exists and is not one of Troupe's stores. */
export function databaseFile(path: string, dir: string, dataFolder: string): string {
  // A mistyped address may hold a password.
  const shown = /[:=@]/.test(path) ? "that path" : resolve(dir, path);

  const file = existsSync(resolve(dir, path)) ? realpathSync(resolve(dir, path)) : undefined;
  if (!file || !statSync(file).isFile()) throw new Problem("invalid", `There is no file at ${shown}. ${KINDS}.`);

  if (isIn(dataFolder, file)) {
    throw new Problem("invalid", `${shown} is one of Troupe's own stores, which hold every run. Name another file.`);
  }
  return file;
}

function isIn(folder: string, file: string): boolean {
  if (!existsSync(folder)) return false;
  if (relative(realpathSync(folder), file).split(sep)[0] !== "..") return true;

  // A hard link has a path of its own.
  const { dev, ino } = statSync(file);
  const isSame = (other: Stats | undefined): boolean => other?.dev === dev && other.ino === ino;
  return readdirSync(folder).some((name) => isSame(statSync(join(folder, name), { throwIfNoEntry: false })));
}
