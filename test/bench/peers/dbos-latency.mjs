// Prints the median milliseconds from a message to a workflow until its event.
import { DBOS } from "@dbos-inc/dbos-sdk";
import { PINGS } from "../workloads.mjs";
import { launch } from "./dbos.mjs";

async function echo() {
  for (let n = 0; n < PINGS; n++) await DBOS.setEvent(`pinged-${n}`, await DBOS.recv("ping"));
}

const workflow = DBOS.registerWorkflow(echo, { name: "echo" });
await launch(process.argv[2]);

const { workflowID } = await DBOS.startWorkflow(workflow)();
const times = [];

for (let n = 0; n < PINGS; n++) {
  const start = performance.now();
  await Promise.all([DBOS.getEvent(workflowID, `pinged-${n}`), DBOS.send(workflowID, { n }, "ping")]);
  times.push(performance.now() - start);
}

console.log(times.sort((a, b) => a - b)[PINGS >> 1]);
process.exit();
