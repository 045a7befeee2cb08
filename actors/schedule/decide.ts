import type { ScheduleCommand } from "../../commands/schedule.ts";
import { canonical } from "../../events/json.ts";
import type { ScheduleEvent } from "../../events/schedule.ts";
import type { Moment } from "../effects.ts";
import { nextAfter } from "./cron.ts";
import type { ScheduleState } from "./machine.ts";

export function decide({ context }: ScheduleState, { data }: ScheduleCommand, { now }: Moment): ScheduleEvent[] {
  const { workflow, schedule } = data;

  if (canonical(schedule) === canonical(context.schedule)) return [];
  if (!schedule) return [{ type: "schedule.disarmed", data: {} }];
  return [{ type: "schedule.armed", data: { workflow, schedule, next: nextAfter(schedule, now) } }];
}
