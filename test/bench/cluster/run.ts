// Prints the cluster figures of docs/performance.md, which also gives the method.
import { startPostgres } from "../../support/servers/postgres.ts";
import { interleaved, isWanted, print, REPEATS } from "../figures.ts";
import { hasPeers } from "../race/systems.ts";
import { dbos } from "./dbos.ts";
import { scaling, takeover } from "./hosts.ts";
import { scoped } from "./stage.ts";
import { troupe } from "./troupe.ts";

async function compare(title: string, digits: number, measurements: Record<string, () => Promise<number>>) {
  print(title, digits, await interleaved(measurements));
}

await scoped(async (onFinished) => {
  const postgres = await startPostgres();
  onFinished(postgres.close);

  const systems = (job: string) => ({
    "Troupe, one host": () => troupe(postgres, job, ["workflow,plugins,tools"]),
    ...(job !== "latency" && { "Troupe, tools on another": () => troupe(postgres, job, ["workflow", "tools"]) }),
    ...(hasPeers && { DBOS: () => dbos(postgres, job) }),
  });

  console.log(`Medians of ${REPEATS}, with their range.`);
  for (const job of ["chain", "many", "fan"].filter(isWanted)) await compare(`${job}, steps/s`, 0, systems(job));
  if (isWanted("latency")) await compare("command to event, median ms", 1, systems("latency"));

  if (isWanted("scaling")) {
    const hosts = { "one host": () => scaling(postgres, 1), "three hosts": () => scaling(postgres, 3) };
    await compare("work that waits on a model, seconds", 1, hosts);
  }
  if (isWanted("takeover")) {
    const faults = { killed: () => takeover(postgres, "kill"), frozen: () => takeover(postgres, "freeze") };
    await compare("takeover, seconds", 1, faults);
  }
});
