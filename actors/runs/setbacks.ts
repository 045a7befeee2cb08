import type { Failure } from "../../events/failure.ts";

/** A person or a vote has said no, or has not said yes. */
const REFUSALS = ["denied", "expired", "veto", "vote"];

/**
 * Another try would go against what has been decided, repeat what has been done, or fail alike.
 * Nothing retries, diagnoses or plans round these.
 */
const FINAL = [...REFUSALS, "cancelled", "output", "template", "incurable", "replanned"];

/** In one workflow, or among the sub-agents of one agent. */
export const MOST_DIAGNOSES = 10;

export function isRefusal({ code }: Failure): boolean {
  return REFUSALS.includes(code);
}

export function mayBeMended({ code }: Failure): boolean {
  return !FINAL.includes(code);
}

/** What cannot be reached just now, as opposed to what has turned a call down. */
export function isDown({ code }: Failure): boolean {
  return ["unserved", "unavailable", "cooling", "timeout"].includes(code);
}

/** `failures` counts this one. */
export function keepsFailing(error: Failure, failures: number): boolean {
  return mayBeMended(error) && error.code !== "cooling" && (error.code === "stuck" || failures > 1);
}
