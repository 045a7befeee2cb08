// Run it with: npx jiti examples/reminder/reminder.ts
import { assign, createMachine, createTroupe, defineActor, type EventOf, refuse, z } from "troupe";

// #region actor
const events = {
  "reminder.scheduled": z.object({ text: z.string(), due: z.number() }),
  "reminder.rang": z.object({ text: z.string() }),
};

const commands = { "reminder.set": z.object({ text: z.string(), after: z.number() }) };

const machine = createMachine({
  types: {} as { events: EventOf<typeof events> },
  context: { text: "", due: 0 },
  initial: "idle",
  states: {
    idle: { on: { "reminder.scheduled": { target: "armed", actions: assign(({ event }) => event.data) } } },
    armed: { on: { "reminder.rang": "idle" } },
  },
});

const reminder = defineActor({ kind: "reminder", events, commands, machine }).with({
  decide(state, { data }, { now }) {
    if (state.matches("armed")) return refuse("It is already set.");
    return [{ type: "reminder.scheduled", data: { text: data.text, due: now + data.after } }];
  },

  effects({ value, context: { text, due } }) {
    if (value !== "armed") return [];
    return [{ type: "timer", key: "ring", at: due, settle: () => [{ type: "reminder.rang", data: { text } }] }];
  },
});
// #endregion

const troupe = await createTroupe({ plugins: [reminder], drives: "all" });
const { position } = await troupe.send({ type: "reminder.set", to: "tea", data: { text: "Tea", after: 100 } });

for await (const { type, data } of troupe.events({ after: position })) {
  if (type !== "reminder.rang") continue;
  console.log(data.text);
  break;
}

await troupe.close();
