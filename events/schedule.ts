import { z } from "zod";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";
import type { Typed } from "./schemas.ts";

export const Schedule = z.object({ cron: z.string(), timezone: z.string(), input: Json });
export type Schedule = z.infer<typeof Schedule>;

const next = z.number().optional().describe("When it is next due, in milliseconds since 1970. Absent if never.");

export const scheduleEvents = {
  "schedule.armed": z
    .object({ workflow: z.string(), schedule: Schedule, next })
    .describe("The workflow has this schedule from now on."),
  "schedule.disarmed": z.object({}).describe("The workflow no longer has a schedule."),
  "schedule.fell.due": z.object({ run: z.string(), next }).describe("It is time to start this run."),
  "schedule.fired": z
    .object({ run: z.string(), error: Failure.optional().describe("Why its start was refused.") })
    .describe("The start of the run has been answered."),
};

export type ScheduleEvent = Typed<typeof scheduleEvents>;
