import { createTroupe } from "troupe";

const troupe = await createTroupe({ dir: "." });
const run = await troupe.start({ agent: "writer", task: "Thank them for order 9" }); // or { goal }, or { workflow }

for await (const event of run.events()) console.log(event.type);
const { status, output } = await run.result();

console.log(status, output);
await troupe.close();
