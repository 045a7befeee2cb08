// sqlite-vec is loaded at the first need of it. All but `nearest` works where it cannot be had.
import { load } from "sqlite-vec";
import { Problem } from "../../../commands/problem.ts";
import type { Database } from "../../sqlite/database.ts";
import type { Connection } from "./connection.ts";

/** Why it did not load, or nothing if it did. */
const failures = new WeakMap<Database, string | undefined>();

export function hasExtension({ database }: Connection): boolean {
  if (!failures.has(database)) failures.set(database, failureToLoad(database));
  return failures.get(database) === undefined;
}

export function needExtension(connection: Connection): void {
  if (hasExtension(connection)) return;

  throw new Problem(
    "invalid",
    `${connection.file} cannot be searched by vector, as sqlite-vec did not load: ${failures.get(connection.database)}. ` +
      "Install it with its optional dependencies, on a platform that it supports, or configure no embeddings.",
  );
}

function failureToLoad(database: Database): string | undefined {
  try {
    load(database);
    return undefined;
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}
