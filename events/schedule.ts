import { z } from "zod";
import { Failure } from "./failure.ts";
import { Json } from "./json.ts";
import type { Typed } from "./schemas.ts";

export const Schedule = z.object({ cron: z.string(), timezone: z.string(), input: Json });
export type Schedule = z.infer<typeof Schedule>;

const next = z.number().optional().describe("When it is next due, in milliseconds since 1970. Absent if never.");

export const scheduleEvents = {
  "schedule.armed": z.object({ workflow: z.string(), schedule: Schedule, next }),
  "schedule.disarmed": z.object({}),
  "schedule.fell.due": z.object({ run: z.string(), next }),
  "schedule.fired": z.object({ run: z.string(), error: Failure.optional().describe("Why its start was refused.") }),
};

export type ScheduleEvent = Typed<typeof scheduleEvents>;
