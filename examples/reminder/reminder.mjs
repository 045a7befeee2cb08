import { assign, createMachine, createTroupe, defineActor, refuse, z } from "troupe";

const reminder = defineActor({
  kind: "reminder",
  commands: { "reminder.set": z.object({ text: z.string(), after: z.number() }) },
  events: {
    "reminder.scheduled": z.object({ text: z.string(), due: z.number() }),
    "reminder.rang": z.object({ text: z.string() }),
  },
  machine: createMachine({
    context: { text: "", due: 0 },
    initial: "idle",
    states: {
      idle: { on: { "reminder.scheduled": { target: "armed", actions: assign(({ event }) => event.data) } } },
      armed: { on: { "reminder.rang": "idle" } },
    },
  }),
}).with({
  decide(state, { data }, { now }) {
    if (state.matches("armed")) return refuse("It is already set.");
    return [{ type: "reminder.scheduled", data: { text: data.text, due: now + data.after } }];
  },

  effects({ value, context: { text, due } }) {
    const settle = () => [{ type: "reminder.rang", data: { text } }];
    return value === "armed" ? [{ type: "timer", key: "ring", at: due, settle }] : [];
  },
});

const troupe = await createTroupe({ plugins: [reminder], drives: "all" });
const { position } = await troupe.send({ type: "reminder.set", to: "tea", data: { text: "Tea", after: 100 } });

for await (const { type, data } of troupe.events({ after: position })) {
  if (type !== "reminder.rang") continue;
  console.log(data.text);
  break;
}

await troupe.close();
