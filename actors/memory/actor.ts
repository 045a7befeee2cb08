import { assign, createMachine } from "xstate";
import { memoryCommands as commands } from "../../commands/memory.ts";
import { memoryEvents as events } from "../../events/memory.ts";
import type { EventOf } from "../../events/schemas.ts";
import { type Actor, defineActor } from "../define.ts";

/** One entry. Each has a stream of its own, so adding to a large memory loads nothing. */
const machine = createMachine({
  id: "memory",
  types: {} as { context: { subject?: string }; events: EventOf<typeof events> },
  context: {},

  initial: "blank",
  states: {
    blank: {
      on: { "memory.added": { target: "kept", actions: assign({ subject: ({ event }) => event.data.subject }) } },
    },
    kept: { on: { "memory.removed": "removed" } },
    removed: { type: "final" },
  },
});

export const memory: Actor = defineActor({ kind: "memory", events, commands, machine }).with({
  decide({ value, context }, { type, data }) {
    if (type === "memory.keep") return value === "blank" ? [{ type: "memory.added", data }] : [];
    return value === "kept" ? [{ type: "memory.removed", data: context }] : [];
  },
});
