import type { PostgresServer } from "../../support/servers/postgres.ts";
import { median, seconds } from "../figures.ts";
import { PINGS, TOOLS, WORKLOADS, workflowOf } from "../workloads.mjs";
import { scoped, stage } from "./stage.ts";

const ECHO = `
  import { createMachine, defineActor, z } from "troupe";

  const ping = z.object({ n: z.int() });

  export default defineActor({ kind: "echo", commands: { "echo.ping": ping }, events: { "echo.pinged": ping }, machine: createMachine({}) })
    .with({ decide: (_state, { data }) => [{ type: "echo.pinged", data }] });`;

/** Steps a second, or for `latency` milliseconds. A run has ended when its last event reaches the client. */
export function troupe(postgres: PostgresServer, job: string, shares: string[]) {
  const workload = WORKLOADS[job] ?? WORKLOADS.cold;

  const files = {
    "plugins/tools.js": TOOLS,
    "plugins/echo.js": ECHO,
    "workflows/first.yaml": workflowOf(WORKLOADS.cold),
    "workflows/timed.yaml": workflowOf(workload),
  };

  return scoped(async (onFinished) => {
    const { host, send, next } = await stage(postgres, files, onFinished);
    await Promise.all(shares.map((share) => host("--actors", share)));

    async function finish(id: string, workflow: string, steps: number) {
      const ending = next(id, "workflow.completed");
      send("workflow.start", id, { workflow });
      if ((await ending).data.output !== steps * 1024) throw new Error(`${id} ended with the wrong output`);
    }

    function ping(n: number) {
      const echo = next("e", "echo.pinged");
      send("echo.ping", "e", { n });
      return echo;
    }

    await finish("first", "first", 1);

    if (job === "latency") {
      const times = [];
      for (let n = 0; n < PINGS; n++) times.push(await seconds(() => ping(n)));
      return 1000 * median(times);
    }

    const { runs, steps } = workload;
    const all = () => Promise.all(Array.from({ length: runs }, (_, n) => finish(`r${n}`, "timed", steps)));
    return (runs * steps) / (await seconds(all));
  });
}
