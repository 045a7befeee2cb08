import { createTroupe } from "troupe";
import thanks from "./plugins/thanks.ts";

const troupe = await createTroupe({ dir: "." });
const run = await troupe.start({ workflow: thanks, input: { order: "9", to: ["a@example.com"] } });

// `result` resolves when the run ends or needs a person.
const [wait] = (await run.result()).waiting;
if (wait?.kind === "approval") await run.approve(wait.id, { edit: { text: "Many thanks." } });
console.log((await run.result()).output);

const recording = await troupe.recording(run.id);
for (const { n, type, state } of recording.frames()) console.log(n, type, state);

await troupe.close();
