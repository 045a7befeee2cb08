import { z } from "zod";
import type { Typed } from "./schemas.ts";

const until = z.number().describe("Milliseconds since 1970.");

export const breakerEvents = {
  "breaker.strained": z.object({}).describe("Its tool or agent has timed out."),
  "breaker.cooled": z.object({ until }).describe("No call is made before `until`."),
  "breaker.probed": z
    .object({ call: z.string(), until })
    .describe("One call is let through. If nothing is heard of it by `until`, another is."),
  "breaker.recovered": z.object({}).describe("Its tool or agent works again."),
};

export type BreakerEvent = Typed<typeof breakerEvents>;
