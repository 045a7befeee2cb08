// What a run in a cluster waits for when no host can do its next piece of work.
import { idOf } from "../../events/address.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { lettersTo } from "../kernel/host.ts";
import type { ActorRow } from "../projections/actors.ts";
import type { Wait } from "./summary.ts";

/** What to give `troupe host --actors` so that a subject is served. */
export function hostFor(subject: string): string {
  return subject === lettersTo("budget") ? "agent" : subject.replace(lettersTo(""), "");
}

export function hostWaitsOf({ id, kind, needs }: ActorRow, bus: Bus): Wait[] {
  const subjects = bus.isServed(lettersTo(kind)) ? (needs ?? []) : [lettersTo(kind)];
  return subjects.filter((subject) => !bus.isServed(subject)).map((subject) => hostWait(id, hostFor(subject)));
}

export function hostWait(stream: string, needs: string): Wait {
  return { id: needs, kind: "host", needs, run: idOf(stream) };
}

/** What a host that serves these subjects runs, in the same words. */
export function hostedBy(subjects: string[]): string[] {
  const parts = subjects.filter((subject) => /^(actor|provider|tool):/.test(subject)).map(hostFor);
  return [...new Set(parts)].filter((part) => part !== "provider");
}
