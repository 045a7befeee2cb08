import { join } from "node:path";
import { Mastra } from "@mastra/core/mastra";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { LibSQLStore } from "@mastra/libsql";
import { z } from "zod";
import { charactersIn, indexes, kilobyte } from "../workloads.mjs";

const ANYTHING = { inputSchema: z.any(), outputSchema: z.any() };

function workflowOf(shape, count) {
  const steps = indexes(count).map((index) =>
    createStep({ ...ANYTHING, id: `s${index}`, execute: async () => kilobyte() }),
  );
  const execute = async ({ getStepResult }) => charactersIn(steps.map((step) => getStepResult(step)));

  const empty = createWorkflow({ ...ANYTHING, id: `of-${count}` });
  const body = shape === "fan" ? empty.parallel(steps) : steps.reduce((flow, step) => flow.then(step), empty);
  return body.then(createStep({ ...ANYTHING, id: "held", execute })).commit();
}

export function open({ dir, shape, steps }) {
  const storage = new LibSQLStore({ id: "bench", url: `file:${join(dir, "mastra.db")}` });
  const workflows = Object.fromEntries([1, steps].map((count) => [`of-${count}`, workflowOf(shape, count)]));
  const mastra = new Mastra({ workflows, storage, logger: false });

  return {
    async run(runId, count) {
      const run = await mastra.getWorkflow(`of-${count}`).createRun({ runId });
      return (await run.start({ inputData: {} })).result;
    },
    close: () => storage.close?.(),
  };
}
