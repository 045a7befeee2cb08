import { Problem } from "../../../commands/problem.ts";
import type { JsonObject } from "../../../events/json.ts";
import type { Surroundings, Toolset } from "../../../infra/toolsets/port.ts";
import { dataFolderOf } from "../../project/folder/data-folder.ts";
import { type DatabaseSettings, OPERATIONS } from "../../project/toolsets/databases.ts";
import { USUAL_TIMEOUT } from "../../toolsets/members.ts";

const USUAL = { rows: 200, bytes: 100_000 };
/** A call's own timeout comes first. The server's is for a caller that has died. */
const MARGIN = 5000;
/** Servers and timers count milliseconds in 32 bits. */
const LONGEST = 2_000_000_000;

type Query = NonNullable<DatabaseSettings["queries"]>[string];
type Does = string | { tool: string; input: JsonObject };

export async function openDatabase(settings: DatabaseSettings, { dir }: Surroundings): Promise<Toolset> {
  const { url, writes = false, limits, queries = {} } = settings;
  const config = {
    url,
    writes,
    limits: {
      rows: limits?.rows ?? USUAL.rows,
      bytes: limits?.bytes ?? USUAL.bytes,
      milliseconds: timeLimit(settings),
    },
    queries: Object.fromEntries(
      Object.entries(queries).map(([name, query]) => [
        name,
        { ...query, params: query.params as Record<string, JsonObject> | undefined, does: workOf(query) },
      ]),
    ),
  };

  if (/^postgres(ql)?:\/\//i.test(url)) {
    return (await import("../../../infra/toolsets/postgres/toolset.ts")).openPostgres(config);
  }
  if (/^mongodb(\+srv)?:\/\//.test(url)) {
    return (await import("../../../infra/toolsets/mongodb/toolset.ts").catch(withoutDriver)).openMongodb(config);
  }
  return (await import("../../../infra/toolsets/sqlite/toolset.ts")).openSqlite(config, dir, dataFolderOf(dir));
}

function timeLimit({ timeout = USUAL_TIMEOUT, tools = {} }: DatabaseSettings): number {
  const longest = Math.max(timeout, ...Object.values(tools).map((terms) => terms.timeout ?? 0));
  return Math.min(Math.ceil(longest) + MARGIN, LONGEST);
}

function workOf(query: Query): Does {
  const [work] = OPERATIONS.flatMap((tool) => (query[tool] ? [{ tool, input: query[tool] }] : []));
  return work ?? query.sql ?? "";
}

function withoutDriver(error: NodeJS.ErrnoException): never {
  if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  throw new Problem("invalid", "it needs the MongoDB driver. Install that beside troupe: npm install mongodb@6");
}
