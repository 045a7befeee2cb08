// Opens the log and the views each by itself, with a stand-in for the other, so that each gets its own verdict.
import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import type { Log } from "../../../infra/log/port.ts";
import { openSqliteLog } from "../../../infra/log/sqlite/log.ts";
import { shownAddress } from "../../../infra/servers/address.ts";
import { guarded } from "../../../infra/sqlite/database.ts";
import { openSqliteViews } from "../../../infra/views/sqlite.ts";
import { inTime } from "../../doctor/deadline.ts";
import { type Finding, ok, problemFrom } from "../../doctor/finding.ts";
import { dataFolderOf } from "../../project/folder/data-folder.ts";
import type { Project } from "../../project/project.ts";
import type { Base } from "../base.ts";
import { checkBelonging } from "../belonging.ts";
import { closeStores, embeddedLog, openStores } from "../stores.ts";

/** The caller closes the log. */
export async function examineLog(base: Base): Promise<{ log?: Log; finding: Finding }> {
  const { project, clock } = base;
  let log: Log | undefined;

  try {
    log = await inTime(clock, "The log", () => openLog(base));
    await checkUsable(base, log);
    return { log, finding: ok("log", describeLog(project)) };
  } catch (error) {
    return { log, finding: problemFrom("log", error, "Check TROUPE_STORE, and the server or disk that holds it.") };
  }
}

async function openLog(base: Base): Promise<Log> {
  const views = openSqliteViews(":memory:");

  try {
    const { log, patience } = await openStores(base, { leavesNoTrace: true, adapters: { views } });
    patience.giveUp();
    return log;
  } finally {
    await views.close();
  }
}

function checkUsable(base: Base, log: Log): Promise<void> {
  const { project, cluster, clock } = base;
  const { env } = project.settings;

  return inTime(clock, "The log", async () => {
    await log.head();
    await log.verify?.();
    if (!env.TROUPE_STORE) checkWritable(project.dir);

    // With its bus out of reach, a cluster's log would be taken for one that this process has strayed into.
    if (cluster || !env.TROUPE_BUS) await checkBelonging(base, log, {});
  });
}

function checkWritable(dir: string): void {
  const path = [embeddedLog(dir), dataFolderOf(dir)].find(existsSync) ?? dir;
  guarded(path, () => accessSync(path, constants.W_OK));
}

function describeLog({ dir, settings: { env } }: Project): string {
  if (env.TROUPE_STORE) return `At ${shownAddress(env.TROUPE_STORE)}.`;
  return existsSync(embeddedLog(dir)) ? "SQLite, in .troupe/log.db." : "None yet. The first run makes .troupe/log.db.";
}

export async function examineViews(base: Base): Promise<Finding> {
  const { dir, settings } = base.project;
  const keepsViewsInMemory = !existsSync(join(dataFolderOf(dir), "views.db"));

  try {
    const isShared = await inTime(base.clock, "The views' server", async () => {
      const stores = await openStores(base, { keepsViewsInMemory, adapters: { log: openSqliteLog(":memory:") } });
      await closeStores(stores);
      return stores.views.isShared;
    });

    const url = settings.env.TROUPE_VIEWS?.trim() || settings.env.TROUPE_STORE;
    if (isShared && url) return ok("views", `At ${shownAddress(url)}.`);
    return ok("views", keepsViewsInMemory ? "None yet. They are made from the log." : "SQLite, in .troupe/views.db.");
  } catch (error) {
    return problemFrom("views", error, "Check TROUPE_VIEWS, and the server or disk that holds them.");
  }
}
