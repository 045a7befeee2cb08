import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { PostgresServer } from "../../support/servers/postgres.ts";

const JOB = fileURLToPath(new URL("dbos-job.mjs", import.meta.url));

/** The same figure from a fresh process and database. `dir` is a folder in which DBOS is installed. */
export async function dbos(postgres: PostgresServer, job: string, dir: string) {
  const { stdout } = await promisify(execFile)(process.execPath, [JOB, dir, await postgres.createDatabase(), job]);
  return Number(stdout.trim().split("\n").at(-1));
}
