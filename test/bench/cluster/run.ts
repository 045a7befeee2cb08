// Prints the cluster figures of docs/performance.md, which also gives the method.
import { startPostgres } from "../../support/servers/postgres.ts";
import { dbos } from "./dbos.ts";
import { scaling, takeover } from "./hosts.ts";
import { median, scoped } from "./stage.ts";
import { troupe } from "./troupe.ts";

const REPEATS = Number(process.env.REPEATS ?? 5);

const shown = (values: number[], digits: number) => {
  const [middle, least, most] = [median(values), Math.min(...values), Math.max(...values)].map((value) =>
    value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
  );
  return `${middle} (${least}–${most})`;
};

/** Takes each measurement in turn, again and again, so that a slow minute falls on all alike. */
async function interleaved(title: string, digits: number, measurements: Record<string, () => Promise<number>>) {
  const results = Object.keys(measurements).map((): number[] => []);

  for (let round = 0; round < REPEATS; round++) {
    for (const [index, measure] of Object.values(measurements).entries()) results[index].push(await measure());
  }

  console.log(`\n${title}`);
  for (const [index, name] of Object.keys(measurements).entries()) {
    console.log(`  ${name.padEnd(28)}${shown(results[index], digits)}`);
  }
}

const wanted = (part: string) => process.argv.length < 3 || process.argv.includes(part);

await scoped(async (onFinished) => {
  const postgres = await startPostgres();
  onFinished(postgres.close);
  const { DBOS_DIR } = process.env;

  const systems = (job: string) => ({
    "Troupe, one host": () => troupe(postgres, job, ["workflow,plugins,tools"]),
    ...(job !== "latency" && { "Troupe, tools on another": () => troupe(postgres, job, ["workflow", "tools"]) }),
    ...(DBOS_DIR && { DBOS: () => dbos(postgres, job, DBOS_DIR) }),
  });

  console.log(`Medians of ${REPEATS}, with their range.`);
  for (const job of ["chain", "many", "fan"].filter(wanted)) await interleaved(`${job}, steps/s`, 0, systems(job));
  if (wanted("latency")) await interleaved("command to event, median ms", 1, systems("latency"));

  if (wanted("scaling")) {
    const hosts = { "one host": () => scaling(postgres, 1), "three hosts": () => scaling(postgres, 3) };
    await interleaved("work that waits on a model, seconds", 1, hosts);
  }
  if (wanted("takeover")) {
    const faults = { killed: () => takeover(postgres, "kill"), frozen: () => takeover(postgres, "freeze") };
    await interleaved("takeover, seconds", 1, faults);
  }
});
