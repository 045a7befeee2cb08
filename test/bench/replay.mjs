// How fast a history of 1 KiB events is folded, through the built library.

import { rmSync } from "node:fs";
import { assign, createMachine, createTroupe, defineActor, defineTool, z } from "../../dist/index.js";
import { newFolder, writeProject } from "./folder.mjs";

const [EVENTS, STEPS, TIMES] = [50_000, 5000, 5];
const kilobyte = (index) => String(index).padEnd(1024, "x");

const tally = defineActor({
  kind: "tally",
  events: { "tally.noted": z.object({ text: z.string() }) },
  commands: { "tally.note": z.object({ text: z.string() }) },
  machine: createMachine({
    context: { count: 0 },
    on: { "tally.noted": { actions: assign({ count: ({ context }) => context.count + 1 }) } },
  }),
}).with({ decide: (_state, { data }) => [{ type: "tally.noted", data }] });

const tool = defineTool({
  name: "kilobyte",
  description: "Gives 1,024 characters",
  repeat: "safe",
  input: z.object({ index: z.int() }),
  run: ({ index }) => kilobyte(index),
});

const dir = newFolder();
const steps = Array.from({ length: STEPS }, (_, index) => [
  `s${index}`,
  { tool: "kilobyte", with: { index }, needs: index > 0 ? [`s${index - 1}`] : [] },
]);
writeProject(dir, { "workflows/chain.yaml": { steps: Object.fromEntries(steps), output: "done" } });

const troupe = await createTroupe({ dir, plugins: [tally, tool] });

for (let sent = 0; sent < EVENTS; sent += 1000) {
  const note = (_, index) => troupe.send({ type: "tally.note", to: "t", data: { text: kilobyte(sent + index) } });
  await Promise.all(Array.from({ length: 1000 }, note));
}
await (await troupe.start({ id: "chain", workflow: "chain" })).result();

const frames = async () => [...(await troupe.recording("chain")).frames()].length;
const chainEvents = await frames();

await report("An actor's state, from 1 KiB events", async () => (await troupe.state("tally", "t")).context.count);
await report("A workflow's state, from steps of 1 KiB", () =>
  troupe.state("workflow", "chain").then(() => chainEvents),
);
await report("The same, with each event's state, as troupe replay gives it", frames);

await troupe.close();
rmSync(dir, { recursive: true });

/** The first time is a warm-up. */
async function report(name, fold) {
  const rates = [];

  for (let time = 0; time <= TIMES; time++) {
    const start = performance.now();
    rates.push(Math.round((await fold()) / ((performance.now() - start) / 1000)));
  }

  const warm = rates.slice(1).sort((a, b) => a - b);
  console.log(`${name}: ${warm[TIMES >> 1]} events/s (${warm[0]}–${warm.at(-1)})`);
}
