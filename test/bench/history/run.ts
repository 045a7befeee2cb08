// npm run bench:history -- [--postgres] [--runs N]
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { CLI } from "../../support/cli.ts";
import { startPostgres } from "../../support/servers/postgres.ts";
import { folderOf, startOf } from "./stage.ts";

const JOB = fileURLToPath(new URL("job.mjs", import.meta.url));
const REPEATS = 3;

const { values } = parseArgs({
  options: { postgres: { type: "boolean" }, runs: { type: "string", default: "100000" } },
});
const most = Number(values.runs);
if (!Number.isInteger(most) || most < 1000) throw new Error("--runs must be a whole number, 1000 or more.");

const QUERIES: Record<string, string>[] = [
  {},
  { status: "completed" },
  { status: "unfinished" },
  { subject: "early" },
  { name: "helper" },
  { since: startOf(10), until: startOf(60) },
  { after: "run-50" },
  { text: "order" },
  { text: "in no task" },
];

type Place = Awaited<ReturnType<typeof place>>;

const server = values.postgres ? await startPostgres() : undefined;
const places: Place[] = [];

try {
  for (const runs of [100, Math.ceil(most / 10), most]) places.push(await place(runs));
  const [small, middling, large] = places;

  for (const each of [middling, large]) rebuild(each);
  console.log(`stats of ${whole(most)} runs: ${whole(job(large, "stats").milliseconds)} ms`);

  console.log(`\nmilliseconds at 100 and at ${whole(most)} runs: the command, then the library`);
  compare([small, large], ["show", "run-50"], ["show", "run-50"]);
  for (const query of QUERIES) {
    const flags = Object.entries(query).flatMap(([name, value]) => [`--${name}`, value]);
    compare([small, large], ["runs", ...flags], ["runs", JSON.stringify(query)]);
  }
} finally {
  for (const { dir } of places) rmSync(dir, { recursive: true });
  await server?.close();
}

async function place(runs: number) {
  const env: Record<string, string> = server ? { TROUPE_STORE: await server.createDatabase() } : {};
  return { ...(await folderOf(runs, env)), env };
}

function node({ dir, env }: Place, args: string[]): string {
  return execFileSync(process.execPath, args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" });
}

function job(at: Place, ...args: string[]): { milliseconds: number; pause: number; mebibytes: number } {
  return JSON.parse(node(at, [JOB, ...args]));
}

function rebuild(at: Place): void {
  const { milliseconds, pause, mebibytes } = job(at, "rebuild");
  const rate = `${whole((at.events / milliseconds) * 1000)} a second`;

  console.log(
    `rebuild of ${whole(at.events)} events: ${rate}, in ${whole(mebibytes)} MiB, pausing ${whole(pause)} ms at most`,
  );
}

function compare(both: Place[], command: string[], call: string[]): void {
  const pair = ([few, many]: number[]): string =>
    `${few.toFixed(1)} ${many.toFixed(1)} (x${(many / few).toFixed(1)})`.padEnd(24);
  const times = [both.map((at) => commandTime(at, command)), both.map((at) => job(at, ...call).milliseconds)];

  console.log(times.map(pair).join("") + command.join(" "));
}

function commandTime(at: Place, args: string[]): number {
  const times = Array.from({ length: REPEATS }, () => {
    const start = performance.now();
    node(at, [CLI, ...args]);
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[REPEATS >> 1];
}

function whole(figure: number): string {
  return Math.round(figure).toLocaleString("en");
}
