// DBOS in its best case: the caller, the workflows and their steps all share one process.
import { DBOS } from "@dbos-inc/dbos-sdk";
import { charactersIn, indexes, kilobyte } from "../workloads.mjs";

const step = () => DBOS.runStep(async () => kilobyte(), { name: "kilobyte" });

const SHAPES = {
  async chain(steps) {
    const texts = [];
    while (texts.length < steps) texts.push(await step());
    return charactersIn(texts);
  },

  async fan(steps) {
    const results = await Promise.allSettled(indexes(steps).map(step));
    return charactersIn(results.map(({ value }) => value));
  },
};

export async function launch(systemDatabaseUrl) {
  DBOS.setConfig({ name: "bench", systemDatabaseUrl, logLevel: "error", enableOTLP: false, runAdminServer: false });
  await DBOS.launch();
}

export async function open({ shape, server }) {
  const workflow = DBOS.registerWorkflow(SHAPES[shape], { name: shape });
  await launch(server.url);

  return { run: (id, steps) => DBOS.withNextWorkflowID(id, () => workflow(steps)), close: () => DBOS.shutdown() };
}
