// Picks the log and the views. A server's client is loaded only if it is named.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../../commands/problem.ts";
import type { Log } from "../../infra/log/port.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import type { SearchIndex } from "../../infra/search/port.ts";
import { shownAddress } from "../../infra/servers/address.ts";
import { guarded } from "../../infra/sqlite/database.ts";
import type { Views } from "../../infra/views/port.ts";
import { openSqliteViews } from "../../infra/views/sqlite.ts";
import { Patience, patientLog, patientViews } from "../cluster/patient.ts";
import { dataFolderOf, makeDataFolder } from "../project/folder/data-folder.ts";
import { adapterFor } from "../project/plugins/extensions.ts";
import type { Project } from "../project/project.ts";
import type { AdapterOptions } from "./adapters.ts";
import type { Base } from "./base.ts";

const POSTGRES = /^postgres(ql)?:\/\//i;
const EVENTSTORE = /^(esdb|kurrentdb)(\+discover)?:\/\//i;

export interface Stores {
  log: Log;
  views: Views;
  patience: Patience;
  /** It lies beside the views. */
  openSearch(): Promise<SearchIndex>;
}

export async function openStores({ project, clock }: Base, options: AdapterOptions): Promise<Stores> {
  const { adapters: given = {}, leavesNoTrace, keepsViewsInMemory } = options;
  const store = project.settings.env.TROUPE_STORE?.trim();
  const sharedViews = project.settings.env.TROUPE_VIEWS?.trim() || (store && POSTGRES.test(store) ? store : undefined);

  const patience = new Patience(clock);

  const isAbsent = leavesNoTrace && !hasLog(project.dir, project.settings);
  const folder = (): string => guarded(dataFolderOf(project.dir), () => makeDataFolder(project.dir));
  const file = (name: string): string => (isAbsent ? ":memory:" : join(folder(), name));

  async function openViews(): Promise<Views> {
    if (sharedViews && !isAbsent) return patientViews(await openSharedViews(sharedViews), patience);
    return openSqliteViews(keepsViewsInMemory ? ":memory:" : file("views.db"));
  }

  async function openSearch(): Promise<SearchIndex> {
    if (sharedViews && !isAbsent)
      return (await import("../../infra/search/postgres/index.ts")).openPostgresSearch(sharedViews);

    const { openSqliteSearch } = await import("../../infra/search/sqlite/index.ts");
    return openSqliteSearch(keepsViewsInMemory || given.views ? ":memory:" : file("search.db"));
  }

  const log =
    given.log ??
    (store
      ? patientLog(await openSharedLog(store, project), patience)
      : openSqliteLog(file("log.db"), [file("views.db")]));

  try {
    return { log, views: given.views ?? (await openViews()), patience, openSearch };
  } catch (error) {
    await log.close();
    throw error;
  }
}

export async function closeStores({ views, log }: Stores): Promise<void> {
  await views.close();
  await log.close();
}

/** Whether a store is named, or the folder has a log of its own. */
export function hasLog(dir: string, { env }: Project["settings"]): boolean {
  return Boolean(env.TROUPE_STORE?.trim()) || existsSync(embeddedLog(dir));
}

export function embeddedLog(dir: string): string {
  return join(dataFolderOf(dir), "log.db");
}

export function openEmbeddedLog(dir: string): Log {
  return openSqliteLog(embeddedLog(dir), [join(dataFolderOf(dir), "views.db")]);
}

export async function openSharedLog(url: string, { adapters }: Project): Promise<Log> {
  const adapter = adapterFor(url, adapters.all);
  if (adapter?.log) return adapter.log(url);

  if (POSTGRES.test(url)) return (await import("../../infra/log/postgres/log.ts")).openPostgresLog(url);
  if (EVENTSTORE.test(url)) return (await import("../../infra/log/eventstore/log.ts")).openEventStoreLog(url);

  throw new Problem(
    "invalid",
    `TROUPE_STORE is ${shownAddress(url)}, but must begin with postgres:// or esdb://, or name a plugin's adapter.`,
  );
}

async function openSharedViews(url: string): Promise<Views> {
  if (POSTGRES.test(url)) return (await import("../../infra/views/postgres.ts")).openPostgresViews(url);
  throw new Problem("invalid", `TROUPE_VIEWS is ${shownAddress(url)}, but must begin with postgres://.`);
}
