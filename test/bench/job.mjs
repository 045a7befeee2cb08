// Times one workload in a fresh process, through the built library with its default settings.
import { randomBytes } from "node:crypto";
import { createTroupe, defineTool, z } from "../../dist/index.js";
import { WORKLOADS } from "./workloads.mjs";

const [dir, name] = process.argv.slice(2);
const { runs, steps } = WORKLOADS[name];

const plugins = [
  defineTool({
    name: "kilobyte",
    description: "Gives 1,024 random characters",
    repeat: "safe",
    input: z.object({ index: z.int() }),
    run: () => randomBytes(768).toString("base64"),
  }),
  defineTool({
    name: "measure",
    description: "Adds up the lengths of texts",
    repeat: "safe",
    input: z.object({ texts: z.array(z.string()) }),
    run: ({ texts }) => texts.reduce((sum, text) => sum + text.length, 0),
  }),
];

const troupe = await createTroupe({ dir, plugins });

async function finish(workflow, expectedSteps) {
  const { output, error } = await (await troupe.start({ workflow })).result();
  if (output !== expectedSteps * 1024) throw new Error(`${workflow} ended with ${error ?? output}`);
}

await finish("first", 1);

const start = performance.now();
await Promise.all(Array.from({ length: runs }, () => finish("timed", steps)));
const seconds = (performance.now() - start) / 1000;

await troupe.close();
console.log(JSON.stringify({ seconds, mebibytes: process.resourceUsage().maxRSS / 1024 }));
