import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { PostgresServer } from "../../support/servers/postgres.ts";
import { measure } from "../race/measure.ts";
import { WORKLOADS } from "../workloads.mjs";

const inPeers = (name: string) => fileURLToPath(new URL(`../peers/${name}`, import.meta.url));

/** The same figure from a fresh process and database. */
export async function dbos(postgres: PostgresServer, job: string) {
  const url = await postgres.createDatabase();

  if (job === "latency") {
    const { stdout } = await promisify(execFile)(process.execPath, [inPeers("dbos-latency.mjs"), url]);
    return Number(stdout.trim().split("\n").at(-1));
  }

  const server = async () => ({ url, seconds: 0, close: async () => 0 });
  const { seconds } = await measure({ name: "DBOS", file: inPeers("dbos.mjs"), server }, WORKLOADS[job]);
  return (WORKLOADS[job].runs * WORKLOADS[job].steps) / seconds;
}
