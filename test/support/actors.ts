// Small actors, written as a user would write them.
import { assign, createMachine, defineActor, refuse, z } from "../../services/system/index.ts";

export const counter = defineActor({
  kind: "counter",
  events: { "counter.added": z.object({ by: z.int(), note: z.string().optional() }) },
  commands: { "counter.add": z.object({ by: z.number(), note: z.string().optional() }) },
  machine: createMachine({
    context: { total: 0 },
    on: { "counter.added": { actions: assign({ total: ({ context, event }) => context.total + event.data.by }) } },
  }),
}).with({
  decide({ context }, { data }) {
    if (context.total + data.by < 0) return refuse("The total cannot go below zero.");
    return [{ type: "counter.added", data }];
  },
});

/** Holds one effect from `errand.start` until it settles, and keeps the outcome. */
export function errand(effectOf: (data: Record<string, never>, startedAt: number) => object) {
  const settle = (outcome: { status: string }) => [
    { type: outcome.status === "unknown" ? "errand.lost" : "errand.settled", data: outcome },
  ];

  return defineActor({
    kind: "errand",
    events: { "errand.started": z.looseObject({}), "errand.lost": z.object({}), "errand.settled": z.looseObject({}) },
    commands: { "errand.start": z.looseObject({}) },
    machine: createMachine({
      context: { data: {}, at: 0, outcome: null },
      initial: "idle",
      states: {
        idle: {
          on: {
            "errand.started": { target: "busy", actions: assign(({ event }) => ({ data: event.data, at: event.at })) },
          },
        },
        busy: { on: { "errand.settled": { target: "done", actions: assign({ outcome: ({ event }) => event.data }) } } },
        done: { type: "final" },
      },
      output: ({ context }) => context.outcome,
    }),
  }).with({
    decide: (state, { data }) =>
      state.value === "idle" ? [{ type: "errand.started", data }] : refuse("It has started."),
    effects: ({ value, context }) =>
      value === "busy" ? [{ key: "job", settle, ...effectOf(context.data, context.at) }] : [],
  });
}
