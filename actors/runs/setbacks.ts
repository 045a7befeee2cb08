import type { Failure } from "../../events/failure.ts";

/**
 * Another try would go against what a person or a vote has decided, repeat what has been done, or fail alike.
 * Nothing retries, diagnoses or plans round these.
 */
const FINAL = ["denied", "expired", "cancelled", "veto", "vote", "output", "template", "given_up", "replanned"];

/** In one workflow, or among the sub-agents of one agent. */
export const MOST_DIAGNOSES = 10;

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
