// The commands that change a knowledge base.
import { existsSync } from "node:fs";
import { Problem } from "../../../commands/problem.ts";
import type { KnowledgeBase, SyncOptions } from "../../knowledge/handle.ts";
import { isSite } from "../../knowledge/intake.ts";
import type { IngestReport } from "../../knowledge/report.ts";
import { openTroupe } from "../../system/troupe.ts";
import { costText } from "../../text/figures.ts";
import { interruption, userName } from "../process.ts";
import { openBar } from "../progress/bar.ts";
import { read } from "../read-only.ts";
import { EXIT, print, printJson, say, shellWord } from "../terminal/output.ts";

const MOST_NAMED = 20;

interface Options {
  json?: boolean;
  maxCost?: number;
}

interface AddOptions extends Options {
  label?: Record<string, string>;
  depth?: number;
  pages?: number;
  pageBytes?: number;
  rate?: number;
}

export async function add(name: string, sources: string[], options: AddOptions): Promise<number> {
  const { label: labels, depth, pages, pageBytes: bytes, rate } = options;

  // In a cluster, it is a host that has the files.
  const missing = sources.find((source) => !isSite(source) && !existsSync(source));
  if (missing !== undefined && !(await read(async ({ isInCluster }) => isInCluster))) {
    throw new Problem(
      "not_found",
      `There is no file or folder "${missing}". The address of a site begins with https://.`,
    );
  }

  return ingest(name, options, (base, how) =>
    base.add(sources, { ...how, labels, crawl: { depth, pages, bytes, rate } }),
  );
}

export async function sync(name: string, options: Options): Promise<number> {
  await ensureExists(name);
  return ingest(name, options, (base, how) => base.sync(how));
}

export async function remove(name: string, sources: string[], options: Options): Promise<number> {
  await ensureExists(name);
  return ingest(name, options, (base, how) => base.remove(sources, how));
}

/** It is looked for first, so that a wrong name leaves no trace. */
async function ensureExists(name: string): Promise<void> {
  await read((troupe) => troupe.knowledge(name).status());
}

async function ingest(
  name: string,
  { json, maxCost }: Options,
  act: (base: KnowledgeBase, how: SyncOptions) => Promise<IngestReport>,
): Promise<number> {
  const wayBack = `Stopped. Go on with: troupe kb sync ${shellWord(name)}`;
  const signal = interruption(`\n${wayBack}`);
  const troupe = await openTroupe({ sender: userName(), skipsDefinitions: true });

  try {
    const { following, end } = progress();
    const report = await act(troupe.knowledge(name), { ...following, signal, maxCost }).finally(end);

    for (const line of remarksOn(report, name)) say(line);
    if (json) printJson(report);
    else print(`${name}: ${totalsOf(report)}.`);

    return report.errors.length > 0 ? EXIT.failed : EXIT.done;
  } catch (error) {
    if (!signal.aborted) throw error;

    say(troupe.isInCluster ? "The hosts go on with it." : wayBack);
    return EXIT.interrupted;
  } finally {
    await troupe.close();
  }
}

function progress(): { following: SyncOptions; end(): void } {
  const bar = openBar("documents");
  const said = new Set<string>();

  function sayOnce(line: string): void {
    if (said.has(line)) return;

    said.add(line);
    bar.erase();
    say(line);
  }

  const following: SyncOptions = {
    onQueued: ({ reason }) => sayOnce(`It is queued. ${reason}`),
    onProgress({ done, total, lacks }) {
      if (lacks.length > 0) sayOnce(`It waits for a host. Start one with: troupe host --actors ${lacks.join(",")}`);
      bar.show(done, total);
    },
  };
  return { following, end: bar.erase };
}

/** Failures come before skips, since only so many are named. */
function remarksOn({ leftOut, warnings, errors }: IngestReport, name: string): string[] {
  const named = leftOut.toSorted((a, b) => a.status.localeCompare(b.status)).slice(0, MOST_NAMED);
  const more = leftOut.length - named.length;

  return [
    ...named.map(({ status, source, reason }) => `${status} ${source}: ${reason}`),
    ...(more > 0 ? [`… and ${more} more. See them with: troupe kb status ${shellWord(name)}`] : []),
    ...warnings.map((warning) => `warning: ${warning}`),
    ...errors,
  ];
}

function totalsOf({ indexed, unchanged, embedded, removed, leftOut, cost }: IngestReport): string {
  const skipped = leftOut.filter(({ status }) => status === "skipped").length;
  const counts = Object.entries({ indexed, unchanged, embedded, removed, skipped, failed: leftOut.length - skipped });
  const parts = counts.filter(([, count]) => count > 0).map(([word, count]) => `${count} ${word}`);

  return (parts.join(", ") || "nothing has changed") + (cost > 0 ? `, for ${costText(cost)}` : "");
}
