import { z } from "zod";
import { Schedule } from "../events/schedule.ts";
import type { Typed } from "../events/schemas.ts";

export const scheduleCommands = {
  /** From each host as it starts: what its folder says. Without a schedule, the workflow no longer has one. */
  "schedule.declare": z.object({ workflow: z.string(), schedule: Schedule.optional() }),
};

export type ScheduleCommand = Typed<typeof scheduleCommands>;
