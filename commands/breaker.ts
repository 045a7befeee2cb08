import { z } from "zod";
import type { Typed } from "../events/schemas.ts";

export const breakerCommands = {
  /** May this call be made? */
  "breaker.admit": z.object({ call: z.string() }),
  /** How a call went that began at `startedAt`. */
  "breaker.report": z.object({ startedAt: z.number(), hasTimedOut: z.boolean() }),
};

export type BreakerCommand = Typed<typeof breakerCommands>;

/** The answer to both. */
export interface Admission {
  /** When to ask again, if the call may not be made. */
  until?: number;
  /** Only a timeout would be news. */
  isSound: boolean;
}
