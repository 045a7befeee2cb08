// The stretch of time that a question is about.
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { Duration } from "../../events/duration.ts";

/** A date, milliseconds since 1970, ISO 8601 text, or a time ago such as "24h". Text with no zone is local. */
export type Time = Date | number | string;

export interface Period {
  /** At or after this. */
  since?: Time;
  /** Before this. */
  until?: Time;
}

/** Milliseconds since 1970, both included. */
export interface Bounds {
  atLeast?: number;
  atMost?: number;
}

const Day = z.iso.date();
const Instant = z.iso.datetime({ local: true, offset: true });

/** `boundsOf` checks them, since it has the present time. */
export const PERIOD = { since: z.custom<Time>().optional(), until: z.custom<Time>().optional() };

export function boundsOf({ since, until }: Period, now: number): Bounds | undefined {
  if (since === undefined && until === undefined) return undefined;

  const atLeast = since === undefined ? undefined : millisecondsOf("since", since, now);
  const atMost = until === undefined ? undefined : millisecondsOf("until", until, now) - 1;
  if (atLeast === undefined || atMost === undefined || atLeast <= atMost + 1) return { atLeast, atMost };

  throw new Problem("invalid", '"since" is later than "until". Swap them.');
}

function millisecondsOf(name: string, time: unknown, now: number): number {
  const isMoment = time instanceof Date || typeof time === "number";
  const milliseconds = isMoment ? Number(time) : typeof time === "string" ? read(time, now) : Number.NaN;
  if (Number.isFinite(milliseconds)) return Math.ceil(milliseconds);

  throw new Problem(
    "invalid",
    `"${name}" must be a time such as 2026-03-01 or 2026-03-01T09:30, or an age such as 24h.`,
  );
}

function read(text: string, now: number): number {
  const age = Duration.safeParse(text);
  if (age.success) return now - age.data;

  // JavaScript takes a bare day to be in UTC, and any other time without a zone to be local.
  const instant = Day.safeParse(text).success ? `${text}T00:00` : text.replace(" ", "T");
  return Instant.safeParse(instant).success ? Date.parse(instant) : Number.NaN;
}
