// The commands that take up or stop a run which has already started.
import type { RunSummary } from "../../runs/summary.ts";
import { type DriveOptions, driveExisting } from "../drive.ts";
import { read } from "../read-only.ts";
import { EXIT, printJson, say } from "../terminal/output.ts";
import { exitStatusOf } from "../terminal/summary.ts";
import { sayMissedProject } from "../whereabouts.ts";

export async function resume(given: string | undefined, options: DriveOptions & { maxCost?: number }): Promise<number> {
  const id = given ?? (await newestUnfinished());
  if (id === undefined) return resumeIngest(options);

  return driveExisting(id, options, async (run, troupe) => {
    if (options.maxCost !== undefined) await run.fund(options.maxCost);
    return troupe.resume(id);
  });
}

async function resumeIngest(options: DriveOptions): Promise<number> {
  const base = (await read((troupe) => troupe.knowledgeBases())).find(({ isSettled }) => !isSettled);
  if (base) return (await import("./ingest.ts")).sync(base.name, options);

  sayMissedProject();
  say("There is no unfinished run.");
  if (options.json) printJson(null);
  return EXIT.done;
}

export function cancel(id: string, options: DriveOptions): Promise<number> {
  return driveExisting(id, options, (run, troupe) => run.cancel().then(() => troupe.resume(id)), statusOfStopped);
}

export function undo(id: string, options: DriveOptions): Promise<number> {
  return driveExisting(id, options, (run) => run.undo());
}

export async function release(
  id: string,
  options: DriveOptions & { reconcile?: boolean; abandon?: boolean },
): Promise<number> {
  const how = options.abandon ? "abandon" : options.reconcile ? "reconcile" : "retry";
  const isRun = !id.includes(":") || (await read((troupe) => troupe.find(id)).then(Boolean, () => false));
  if (!isRun) return (await import("./send.ts")).send("run.release", id, JSON.stringify({ how }), options);

  return driveExisting(
    id,
    options,
    (_run, troupe) => troupe.release(id, how).then(() => troupe.resume(id)),
    options.abandon ? statusOfStopped : undefined,
  );
}

function statusOfStopped(summary: RunSummary): number {
  return exitStatusOf(summary) === EXIT.waiting ? EXIT.waiting : EXIT.done;
}

async function newestUnfinished(): Promise<string | undefined> {
  const unfinished = await read((troupe) => troupe.runs({ status: "unfinished" }));
  const chosen = unfinished.find(({ status }) => status === "interrupted") ?? unfinished[0];

  if (unfinished.length > 1) {
    say(`Resuming ${chosen?.id}. "troupe runs" lists the other ${unfinished.length - 1} unfinished.`);
  }
  return chosen?.id;
}
