// Whether a process may use the log that it has opened. Each check stops work from being done twice.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Problem } from "../../commands/problem.ts";
import type { Log } from "../../infra/log/port.ts";
import { checkNoCluster, checkNotMigrating, markOf, setMark } from "../migration/marks.ts";
import { dataFolderOf } from "../project/folder/data-folder.ts";
import { checkSameLog, claimBus } from "../runs/same-log.ts";
import type { Base, InnerOptions } from "./base.ts";

/** It is there once the folder's log has been copied to a shared one. */
export function migratedFile(dir: string): string {
  return join(dataFolderOf(dir), "migrated");
}

export async function checkBelonging(base: Base, log: Log, options: InnerOptions): Promise<void> {
  const { cluster, drives, project, clock, newId } = base;
  const isShared = Boolean(project.settings.env.TROUPE_STORE);
  const isReading = options.skipsDefinitions;

  if (isShared && !cluster) await checkNoCluster(log);
  if (isShared && !isReading) await checkNotMigrating(log);

  if (!isShared && !isReading && existsSync(migratedFile(project.dir))) {
    const remedy = "Set TROUPE_STORE. To go on with the old log anyway, delete .troupe/migrated.";
    throw new Problem("invalid", `This folder's runs have been migrated to a shared log. ${remedy}`);
  }

  if (!cluster) return;
  if (drives !== "all") return checkSameLog(cluster, log);

  await claimBus(cluster, log, options.resetsBus ?? false);
  if (isShared && !(await markOf(log, "cluster")))
    await setMark(log, "cluster", "yes", { id: newId(), at: clock.now() });
}
