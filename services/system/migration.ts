import { existsSync, writeFileSync } from "node:fs";
import { Problem } from "../../commands/problem.ts";
import { hasHostsOfActors } from "../../infra/cluster/port.ts";
import { type Migration, migrate } from "../migration/migrate.ts";
import { folderPresence } from "./adapters.ts";
import { closeBase, openBase, type TroupeOptions } from "./base.ts";
import { migratedFile } from "./belonging.ts";
import { embeddedLog, openEmbeddedLog, openSharedLog } from "./stores.ts";

/** Copies a folder's embedded log into the one that TROUPE_STORE names. */
export async function migrateFolder(
  options: TroupeOptions,
  onProgress: (done: number, commits: number) => void,
): Promise<Migration> {
  const base = await openBase({ ...options, drives: "none", skipsDefinitions: true });
  const { dir, settings } = base.project;
  const closers = [(): Promise<void> => closeBase(base)];

  try {
    const store = settings.env.TROUPE_STORE?.trim();
    if (!store)
      throw new Problem("invalid", "Say where to copy the log: set TROUPE_STORE to postgres://… or esdb://….");
    if (!existsSync(embeddedLog(dir))) throw new Problem("invalid", "This folder has no embedded log to copy.");

    if (hasHostsOfActors(base.cluster)) {
      throw new Problem("busy", "Hosts are running, and would take up runs that are half copied. Stop them first.");
    }

    const target = await openSharedLog(store, base.project);
    closers.push(() => target.close());
    const source = openEmbeddedLog(dir);
    closers.push(() => source.close());

    return await migrate({
      ...base,
      source,
      target,
      presence: folderPresence(dir),
      onProgress(done, commits) {
        if (done === 0) writeFileSync(migratedFile(dir), "");
        else onProgress(done, commits);
      },
    });
  } finally {
    await Promise.all(closers.map((close) => close()));
  }
}
