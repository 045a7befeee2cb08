// sqlite-vec is loaded at the first need of it. All but `nearest` works where it cannot be had.
import { load } from "sqlite-vec";
import { Problem } from "../../../commands/problem.ts";
import type { Connection } from "./connection.ts";

/** Why it did not load, or nothing if it did. */
const failures = new WeakMap<Connection, string | undefined>();

export function hasExtension(connection: Connection): boolean {
  if (!failures.has(connection)) failures.set(connection, failureToLoad(connection));
  return failures.get(connection) === undefined;
}

export function needExtension(connection: Connection): void {
  if (hasExtension(connection)) return;

  throw new Problem(
    "invalid",
    `${connection.file} cannot be searched by vector, as sqlite-vec did not load: ${failures.get(connection)}. ` +
      "Install it with its optional dependencies, on a platform that it supports, or configure no embeddings.",
  );
}

function failureToLoad({ database }: Connection): string | undefined {
  try {
    load(database);
    return undefined;
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}
