import type { ScheduleEvent } from "../../events/schedule.ts";
import { type Effects, each } from "../effects.ts";
import { nextAfter, stamp } from "./cron.ts";
import type { ScheduleState } from "./machine.ts";

export function effects({ context }: ScheduleState): Effects<ScheduleState, ScheduleEvent> {
  const { workflow, schedule, next, due } = context;

  const starts = each<{ input: unknown }, ScheduleState, ScheduleEvent>("starts", due, ({ input }, run) => [
    {
      type: "send",
      key: run,
      command: { type: "workflow.start", to: run, data: { workflow, input } },
      settle: (outcome) => [
        { type: "schedule.fired", data: { run, error: outcome.status === "failed" ? outcome.error : undefined } },
      ],
    },
  ]);
  if (!schedule || next === undefined) return [starts];

  // The next time counts from now, so all that were missed while no host ran make one late run.
  const run = `${workflow}-${stamp(next)}`;
  return [
    starts,
    {
      type: "timer",
      key: `${run}:due`,
      at: next,
      settle: (_outcome, _state, { now }) => [
        { type: "schedule.fell.due", data: { run, next: nextAfter(schedule, now) } },
      ],
    },
  ];
}
