import { existsSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Client, Connection } from "@temporalio/client";
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from "@temporalio/worker";
import { kilobyte } from "../workloads.mjs";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));

export async function open({ shape, server: { url: address } }) {
  const logger = new DefaultLogger("ERROR");
  Runtime.install({ logger });

  // A deployment bundles its workflows beforehand, so only the very first measurement pays for that.
  const codePath = beside("node_modules/.workflows.js");
  if (!existsSync(codePath)) {
    const { code } = await bundleWorkflowCode({ workflowsPath: beside("temporal-workflows.mjs"), logger });
    writeFileSync(codePath, code);
  }

  const worker = await Worker.create({
    connection: await NativeConnection.connect({ address }),
    taskQueue: "bench",
    workflowBundle: { codePath },
    activities: { kilobyte: async () => kilobyte() },
  });
  const client = new Client({ connection: await Connection.connect({ address }) });
  void worker.run();

  return {
    run: (workflowId, steps) => client.workflow.execute(shape, { workflowId, taskQueue: "bench", args: [steps] }),
    close() {},
  };
}
