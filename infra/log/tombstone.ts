// All that is left of an erased tree: one commit in its root's stream.
import { Problem } from "../../commands/problem.ts";
import { idOf, rootOf } from "../../events/address.ts";
import type { Commit } from "../../events/commit.ts";
import type { Log, Tombstone } from "./port.ts";

export const ERASED = "actor.erased";

/** The log's refusal of anything in an erased tree. It is final, whatever became of earlier attempts. */
export class Erased extends Problem {
  constructor(stream: string) {
    super("refused", `"${idOf(rootOf(stream))}" was forgotten, and its id cannot be used again. Choose a new id.`);
  }
}

export function tombstoneAt(version: number, { id, stream, kind, at }: Tombstone): Commit {
  const events = [{ type: ERASED, data: {} }];
  return { id, stream, version, kind, at, causes: [{ events: 1 }], events, changes: [], state: "erased" };
}

export function isTombstone({ events }: Commit<{ type: string }>): boolean {
  return events[0]?.type === ERASED;
}

export async function isErased(log: Log, stream: string): Promise<boolean> {
  return (await log.read(rootOf(stream), 0)).some(isTombstone);
}
