// A fresh index of either engine, and the clocks that time it.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { IndexChange, SearchIndex } from "../../../infra/search/port.ts";
import { openPostgresSearch } from "../../../infra/search/postgres/index.ts";
import { openSqliteSearch } from "../../../infra/search/sqlite/index.ts";
import { startPostgres } from "../../support/servers/postgres.ts";
import { newFolder } from "../folder.mjs";

export async function withIndex(engine: string, work: (index: SearchIndex) => Promise<void>) {
  const dir = newFolder();
  const server = engine === "postgres" ? await startPostgres({ pgvector: true }) : undefined;
  const index = server
    ? await openPostgresSearch(await server.createDatabase())
    : openSqliteSearch(join(dir, "search.db"));

  try {
    await index.prepare("bench");
    await work(index);
  } finally {
    await index.close();
    await server?.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

export async function write(index: SearchIndex, changes: IndexChange[]) {
  const from = await index.checkpoint();
  await index.write(from, String(Number(from) + 1), changes);
}

/** Runs the work once for each item, and prints milliseconds. The server's processor time is a mean. */
export async function measure<Item>(name: string, items: Item[], work: (item: Item) => Promise<unknown>) {
  const [walls, processor]: [number[], number[]] = [[], []];
  const serverBefore = serverTime();

  for (const item of items) {
    const [start, usage] = [performance.now(), process.cpuUsage()];
    await work(item);

    const { user, system } = process.cpuUsage(usage);
    walls.push(performance.now() - start);
    processor.push((user + system) / 1000);
  }

  const server = (serverTime() - serverBefore) / items.length;
  console.log(
    `${name.padEnd(46)} wall ${shown(walls)}  CPU ${shown(processor)}${server > 0 ? `  server CPU ${server.toFixed(1)}` : ""}`,
  );
}

function shown(values: number[]): string {
  const at = (share: number) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]?.toFixed(1);
  return (values.length === 1 ? `${at(1)}` : `${at(0.5)} (p95 ${at(0.95)})`).padEnd(20);
}

/** The processor time of this process's descendants, where Linux tells it. */
function serverTime(parent = process.pid): number {
  try {
    const children = readdirSync(`/proc/${parent}/task`).flatMap((task) =>
      readFileSync(`/proc/${parent}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
    );

    return children.reduce((sum, child) => {
      // Its own and its ended children's time, in user and kernel mode, in hundredths of a second.
      const ticks = readFileSync(`/proc/${child}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 15) ?? [];
      return sum + ticks.reduce((total, tick) => total + 10 * Number(tick), 0) + serverTime(Number(child));
    }, 0);
  } catch {
    return 0;
  }
}
