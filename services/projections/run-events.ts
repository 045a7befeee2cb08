import type { Logged } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { RUN_KINDS } from "../../events/run.ts";
import type { BareRunEvent } from "../../events/run-event.ts";

/** A commit's events with their types, or none if its actor is not a run. */
export function runEventsOf({ kind, events }: Logged<BareEvent>): BareRunEvent[] {
  return RUN_KINDS.includes(kind) ? (events as BareRunEvent[]) : [];
}
