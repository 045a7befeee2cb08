import type { Commit } from "../../events/commit.ts";
import { ERASED, type Tombstone } from "./port.ts";

/** All that is left of an erased tree. */
export function tombstoneAt(version: number, { id, stream, kind, at }: Tombstone): Commit {
  const events = [{ type: ERASED, data: {} }];
  return { id, stream, version, kind, at, causes: [{ events: 1 }], events, changes: [], state: "erased" };
}
