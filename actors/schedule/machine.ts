import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { Json } from "../../events/json.ts";
import type { Schedule, scheduleEvents } from "../../events/schedule.ts";
import type { EventOf } from "../../events/schemas.ts";
import { Table } from "../table.ts";

interface Timetable {
  workflow: string;
  schedule?: Schedule;
  next?: number;
  /** The runs that have fallen due and not yet been started, by id, each with its input. */
  due: Table<{ input: Json }>;
}

export type ScheduleState = SnapshotFrom<typeof machine>;

/** The schedule of one workflow. The log lets only one host record that it fell due. */
export const machine = createMachine({
  id: "schedule",
  types: {} as { context: Timetable; events: EventOf<typeof scheduleEvents> },
  context: { workflow: "", due: Table.empty<{ input: Json }>() },

  initial: "disarmed",
  states: {
    disarmed: { entry: assign({ schedule: undefined, next: undefined }) },

    armed: {
      on: {
        "schedule.disarmed": "disarmed",
        "schedule.fell.due": {
          actions: assign(({ context: { due, schedule }, event: { data } }) => ({
            next: data.next,
            due: due.set(data.run, { input: schedule?.input ?? {} }),
          })),
        },
      },
    },
  },

  on: {
    "schedule.armed": { target: ".armed", actions: assign(({ event }) => ({ next: undefined, ...event.data })) },
    "schedule.fired": { actions: assign({ due: ({ context, event }) => context.due.set(event.data.run, undefined) }) },
  },
});
