// An actor that wants whatever effects it is told to want.
import { assign, createMachine } from "xstate";
import { z } from "zod";
import { defineActor } from "../../actors/define.ts";
import type { Outcome } from "../../commands/letter.ts";

export const WORK = "work";

const Job = z.object({
  type: z.enum(["safe", "never", "timer", "child", "send"]),
  at: z.number().optional(),
  /** Of a send. */
  to: z.string().optional(),
  stop: z.boolean().optional(),
});
export type Job = z.infer<typeof Job>;

const Wanted = z.object({ key: z.string(), job: Job.optional() });
const Note = z.object({ text: z.string().optional() });

const note = (text: string) => ({ type: "desk.note", data: { text } });

export const desk = defineActor({
  kind: "desk",
  events: {
    "desk.wanted": Wanted,
    "desk.settled": z.object({ key: z.string(), status: z.string(), code: z.string().optional() }),
    "desk.noted": Note,
    "desk.closed": z.object({}),
  },
  commands: { "desk.want": Wanted, "desk.note": Note, "desk.close": z.object({}) },
  machine: createMachine({
    context: { jobs: {} as Record<string, Job | undefined> },
    initial: "open",
    states: { open: { on: { "desk.closed": "closed" } }, closed: { type: "final" } },
    on: {
      "desk.wanted": {
        actions: assign({ jobs: ({ context, event }) => ({ ...context.jobs, [event.data.key]: event.data.job }) }),
      },
      "desk.settled": {
        guard: ({ event }) => event.data.status !== "unknown",
        actions: assign({ jobs: ({ context, event }) => ({ ...context.jobs, [event.data.key]: undefined }) }),
      },
    },
  }),
}).with({
  decide(_state, command) {
    if (command.type === "desk.want") return [{ type: "desk.wanted", data: command.data }];
    return [
      command.type === "desk.note" ? { type: "desk.noted", data: command.data } : { type: "desk.closed", data: {} },
    ];
  },
  effects: ({ context }) => Object.entries(context.jobs).flatMap(([key, job]) => (job ? effectOf(key, job) : [])),
});

function effectOf(key: string, { type, at = 0, to = "", stop }: Job) {
  const settle = (outcome: Outcome) => {
    const code = outcome.status === "failed" ? outcome.error.code : undefined;
    return [{ type: "desk.settled" as const, data: { key, status: outcome.status, code } }];
  };

  if (type === "timer") return { type, key, settle, at };
  if (type === "send") return { type, key, settle, kind: "desk", command: { ...note("Sent."), to } };
  if (type === "child")
    return { type, key, settle, kind: "desk", start: () => note("Begin."), stop: stop ? note("Stop.") : undefined };
  return { type: "call" as const, key, settle, to: WORK, input: () => null, repeat: type, stop };
}
