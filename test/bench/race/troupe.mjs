// Troupe as a user has it: the built library, a folder with a plugin, and the default settings.
import { createTroupe } from "../../../dist/index.js";
import { writeProject } from "../folder.mjs";
import { TOOLS, workflowOf } from "../workloads.mjs";

function filesFor(shape, steps) {
  if (shape !== "agent") {
    return Object.fromEntries([1, steps].map((n) => [`workflows/of-${n}.yaml`, workflowOf({ shape, steps: n })]));
  }

  // With a price, each call is reserved in the run's budget and settled.
  return {
    "troupe.yaml": { model: "openai/scripted", models: { "openai/scripted": { price: { input: 1, output: 1 } } } },
    "agents/user.yaml": { instructions: "Use the tool.", tools: ["kilobyte"] },
  };
}

export async function open({ dir, shape, steps, modelUrl }) {
  writeProject(dir, { "plugins/tools.js": TOOLS, ...filesFor(shape, steps) });
  const troupe = await createTroupe({ dir, env: { OPENAI_BASE_URL: modelUrl } });

  return {
    async run(id, count) {
      const start = shape === "agent" ? { id, agent: "user", task: `${count}` } : { id, workflow: `of-${count}` };
      const { output, error } = await (await troupe.start(start)).result();
      return error ?? Number(output);
    },
    close: () => troupe.close(),
  };
}
