import { Problem } from "../../commands/problem.ts";
import type { SendOptions } from "../../commands/reply.ts";
import { messageOf } from "../../events/failure.ts";
import type { Run } from "../runs/run.ts";
import type { RunSummary } from "../runs/summary.ts";
import { openTroupe, type Troupe } from "../system/troupe.ts";
import { detach } from "./detach.ts";
import type { Feeder } from "./feeder.ts";
import { exposeDotenv, interruption, userName } from "./process.ts";
import { read } from "./read-only.ts";
import { EXIT, print, printJson, say, shellWord } from "./terminal/output.ts";
import { advice, exitStatusOf, headline, resultText } from "./terminal/summary.ts";
import { watch } from "./watch.ts";

/** A close that takes longer than this is waiting for an unsafe call. */
const SLOW_CLOSE = 500;

type Act = (troupe: Troupe, sending: SendOptions) => Promise<Run>;

export interface DriveOptions {
  json?: boolean;
  detach?: boolean;
  dir?: string;
}

/** Does something that lets a run go on, follows the run, and reports where it came to rest. */
export async function drive(
  options: DriveOptions & { feeder?: Feeder; isNew?: boolean },
  act: Act,
  statusOf: (summary: RunSummary) => number = exitStatusOf,
): Promise<number> {
  const { dir = ".", feeder } = options;
  const since = new Date();
  const interrupt = interruption();

  exposeDotenv(dir);
  const troupe = await openTroupe({ dir, drives: options.detach ? "none" : "own", sender: userName() });
  let id: string;

  try {
    const run = await begin(troupe, act, interrupt, options.detach);
    if (!run) return EXIT.interrupted;

    id = run.id;
    if (options.detach) return report(await (troupe.isInCluster ? run.summary() : detach(run, dir)), options, statusOf);

    const watched = await watch(run, { since, signal: interrupt, troupe, feeder }).catch((error: unknown) => {
      if (interrupt.aborted) return undefined;
      throw withWayBack(error, id);
    });

    const summary = await run.summary();
    if (summary.endedAt && !options.isNew && summary.endedAt < since.toISOString()) {
      say("This run had already ended, so nothing was done.");
    }
    if (!interrupt.aborted) return report(summary, options, statusOf, watched?.lastReply);
  } finally {
    await close(troupe);
  }

  const summary = await read(async (reader) => (await reader.find(id)).summary(), { dir });
  return report(summary, options, summary.endedAt ? statusOf : () => EXIT.interrupted);
}

/** The run is looked for first, so that a wrong id loads no plugin and leaves no trace. */
export async function driveExisting(
  id: string,
  options: DriveOptions & { isNew?: boolean },
  act: (run: Run, troupe: Troupe) => Promise<Run>,
  statusOf?: (summary: RunSummary) => number,
): Promise<number> {
  await read((troupe) => troupe.find(id));
  return drive(options, async (troupe) => act(await troupe.find(id), troupe), statusOf);
}

/** In a cluster, a start may stay queued. Undefined if it was interrupted before anything was heard of it. */
async function begin(troupe: Troupe, act: Act, interrupt: AbortSignal, isDetached = false): Promise<Run | undefined> {
  const left = new AbortController();
  const signal = AbortSignal.any([interrupt, left.signal]);
  let queuedId: string | undefined;

  const onQueued: SendOptions["onQueued"] = ({ to, reason }) => {
    queuedId = to;
    if (isDetached) left.abort();
    else say(`Run ${to} is queued. ${reason}`);
  };

  try {
    const run = await act(troupe, { signal, onQueued });
    warn(troupe);
    return run;
  } catch (error) {
    warn(troupe, error);
    if (error !== signal.reason) throw error;
    if (queuedId !== undefined) return troupe.find(queuedId);

    say('The start may have been queued. "troupe runs" lists the run once a host has taken it.');
  }
}

function report(
  summary: RunSummary,
  { json }: DriveOptions,
  statusOf: (summary: RunSummary) => number,
  shown?: string,
): number {
  say([headline(summary), ...advice(summary)].join("\n"));

  const result = resultText(summary);
  if (json) printJson(summary);
  else if (result !== undefined && (summary.endedAt || result !== shown)) print(result);

  return statusOf(summary);
}

/** A broken file that stopped the command is reported once, as its error. */
function warn({ warnings }: Troupe, error?: unknown): void {
  for (const warning of warnings) if (!messageOf(error).includes(warning)) say(`warning: ${warning}`);
}

function withWayBack(error: unknown, id: string): unknown {
  if (!(error instanceof Problem)) return error;
  return new Problem(error.code, `${error.message}\nThe run is kept. Go on with: troupe resume ${shellWord(id)}`);
}

async function close(troupe: Troupe): Promise<void> {
  // A collector of traces can hold up a close too.
  const explain = (): void => {
    if (troupe.hasWorkInFlight) say("Waiting for a call that cannot be repeated. Ctrl-C leaves its outcome unknown.");
  };
  const timer = setTimeout(explain, SLOW_CLOSE);

  await troupe.close().finally(() => clearTimeout(timer));
}
