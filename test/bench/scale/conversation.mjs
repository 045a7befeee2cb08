// One agent's long conversation in a window of 8,000 tokens, which is compacted as it goes.
import { mkdirSync } from "node:fs";
import { createTroupe, defineAgent, defineProvider, defineTool, z } from "../../../dist/index.js";
import { kilobyte } from "../workloads.mjs";

const look = defineTool({ name: "look", description: "Looks", readOnly: true, input: z.object({}), run: kilobyte });

/** A scripted model that answers at once. It has a price, so that each call is reserved and settled. */
function modelFor(turns) {
  return defineProvider({
    name: "instant",
    models: { "*": { window: 8000, price: { input: 0.01, output: 0.01 } } },

    generate({ agent, messages, replies }) {
      const usage = { input: Math.ceil(JSON.stringify(messages).length / 4), output: 20 };
      const isCalling = agent !== "compactor" && replies < turns;

      return {
        usage,
        parts: [isCalling ? { type: "call", tool: "look", input: {} } : { type: "text", text: "Done." }],
      };
    },
  });
}

async function talk(dir, turns) {
  mkdirSync(dir);
  const agent = defineAgent({ name: "a", instructions: "Look.", tools: ["look"], limits: { turns: turns + 1 } });
  const troupe = await createTroupe({ dir, plugins: [modelFor(turns), look, agent], model: "instant/m" });

  const begun = performance.now();
  const { error } = await (await troupe.start({ agent: "a", task: "Look." })).result();
  const milliseconds = performance.now() - begun;
  if (error) throw new Error(error);

  await troupe.close();
  return { milliseconds };
}

export async function converse(dir, turns) {
  await talk(`${dir}/warm-up`, 1000);
  return talk(`${dir}/timed`, turns);
}
