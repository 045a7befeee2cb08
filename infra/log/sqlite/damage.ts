// A damaged log is evidence, and may be all that is left of some runs. Once any process has seen damage, none writes.

import { existsSync, statSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { crc32 } from "node:zlib";
import Sqlite from "better-sqlite3";
import { Problem } from "../../../commands/problem.ts";
import { isJson } from "../../../events/json.ts";
import { type Database, guarded, isDamage } from "../../sqlite/database.ts";
import type { Row } from "../rows.ts";

/** SQLite takes a shorter file for a new database, and would make one over it. */
const SHORTEST = 512;

/** SQLite checks the shape of its pages, and not what rows hold. A row from before format 3 has no sum. */
export type Summed = Row & { sum: number | null };

export function sumOf(body: string): number {
  return crc32(body) | 0;
}

/** Gives the row back if it is as it was written. */
export function intact<Found extends Pick<Summed, "body" | "sum">>(row: Found, name: () => string): Found {
  const { body, sum } = row;
  if (typeof body === "string" && (sum === null ? isJson(body) : sum === sumOf(body))) return row;

  throw corrupt(`${name()} is not as it was written`);
}

/** Reads all of the file, which nothing else does. */
export function checkWhole(database: Database): void {
  const verdict = String(database.pragma("integrity_check(1)", { simple: true }));
  if (verdict !== "ok") throw corrupt(verdict.split("\n").at(-1) ?? verdict);

  const rows = `
    SELECT 'commit ' || position AS name, body, sum FROM commits
    UNION ALL SELECT 'a blob of "' || root || '"', body, sum FROM blobs`;
  for (const row of database.prepare<[], Summed & { name: string }>(rows).iterate()) intact(row, () => row.name);
}

/** The last connection to close copies the write-ahead log into the file, unless it is one that only reads. */
export function closeUntouched(database: Database): void {
  let reader: Database | undefined;

  try {
    reader = new Sqlite(database.name, { readonly: true });
    reader.pragma("user_version");
  } catch {
    // It has its lock by the time that it meets damage.
  }
  database.close();
  reader?.close();
}

function corrupt(message: string): Error {
  return Object.assign(new Error(message), { code: "SQLITE_CORRUPT" });
}

/** Names the damage that work on a log meets, and leaves a mark beside the file for other processes. */
export class Seal {
  readonly #file: string;
  readonly #mark: string;
  #isSealed = false;

  constructor(file: string) {
    this.#file = file;
    this.#mark = `${file}-damaged`;
  }

  get isSealed(): boolean {
    this.#isSealed ||= existsSync(this.#mark);
    return this.#isSealed;
  }

  watching<Result>(work: () => Result): Result {
    return guarded(this.#file, () => {
      try {
        return work();
      } catch (error) {
        throw isDamage(error) ? this.#seal(Object(error).message) : error;
      }
    });
  }

  checkWritable(): void {
    if (this.isSealed) throw this.#problem(`see ${basename(this.#mark)}`);
  }

  /** A log is empty only while it is being made, which is before any of its `companions` is. */
  checkNotEmptied(companions: string[]): void {
    if (!companions.some((companion) => existsSync(companion))) return;

    const size = statSync(this.#file, { throwIfNoEntry: false })?.size ?? SHORTEST;
    if (size < SHORTEST) throw this.#seal(`only ${size} bytes are left`);
  }

  #seal(what: string): Problem {
    this.#isSealed = true;

    try {
      writeFileSync(this.#mark, `${what}\n`, { flag: "wx" });
    } catch {
      // It is there already, or the folder cannot be written at all.
    }
    return this.#problem(what);
  }

  #problem(what: string): Problem {
    const remedy = `Move ${this.#file}* away, restore it from a backup, and try again.`;
    return new Problem("storage", `${this.#file}: it is damaged (${what}), and has been left as it is. ${remedy}`);
  }
}
