// biome-ignore-all lint/style/noRestrictedGlobals: each Date here is made from a given time, and reads no clock
import { Cron } from "croner";
import type { Schedule } from "../../events/schedule.ts";

/** The first time after another that a schedule names, if there is one. It throws if the schedule is not valid. */
export function nextAfter({ cron, timezone }: Pick<Schedule, "cron" | "timezone">, time: number): number | undefined {
  return new Cron(cron, { timezone }).nextRun(new Date(time))?.getTime();
}

/** Such as `20261225T090000Z`, which can stand in an id. */
export function stamp(time: number): string {
  return new Date(time).toISOString().replace(/[-:]|\.\d+/g, "");
}
