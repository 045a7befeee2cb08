// The commands that move a run on which has already started.
import { Problem } from "../../../commands/problem.ts";
import type { Resolution, Run } from "../../runs/run.ts";
import type { RunSummary } from "../../runs/summary.ts";
import { needsPerson } from "../../runs/waits.ts";
import { type DriveOptions, drive } from "../drive.ts";
import { read } from "../read-only.ts";
import { editFrom, outputFrom } from "../terminal/input.ts";
import { EXIT, printJson, say, shellWord } from "../terminal/output.ts";
import { exitStatusOf } from "../terminal/summary.ts";

type Request = string | undefined;

export async function resume(given: string | undefined, options: DriveOptions & { maxCost?: number }): Promise<number> {
  const id = given ?? (await newestUnfinished());
  const { maxCost } = options;
  if (id !== undefined) return steer(id, options, async (run) => maxCost !== undefined && run.fund(maxCost));

  const base = (await read((troupe) => troupe.knowledgeBases())).find(({ isSettled }) => !isSettled);
  if (base) return (await import("./ingest.ts")).sync(base.name, options);

  say("There is no unfinished run.");
  if (options.json) printJson(null);
  return EXIT.done;
}

interface ApproveOptions extends DriveOptions {
  always?: boolean;
  edit?: string;
}

export function approve(id: string, request: Request, options: ApproveOptions): Promise<number> {
  const edit = options.edit === undefined ? undefined : editFrom(options.edit);
  return steer(id, options, (run) => run.approve(request, { always: options.always, edit }));
}

export function tell(id: string, words: string[], options: DriveOptions & { request?: string }): Promise<number> {
  return steer(id, options, async (run) => {
    const { waiting } = await run.summary();
    await run.say(words.join(" "), { request: options.request });

    const isQueued = waiting.some(needsPerson) && !waiting.some(({ kind }) => kind === "message");
    if (isQueued) say("The message is queued for the next turn. It does not answer what the run is waiting for.");
  });
}

export function deny(id: string, request: Request, options: DriveOptions & { reason?: string }): Promise<number> {
  return steer(id, options, (run) => run.deny(request, { reason: options.reason }));
}

interface ResolveOptions extends DriveOptions {
  done?: string;
  retry?: boolean;
  failed?: boolean;
}

export function resolve(id: string, request: Request, options: ResolveOptions): Promise<number> {
  const resolution = resolutionOf(options);

  return steer(id, options, async (run) => {
    // A lost call becomes a request only when a process takes the run over.
    const { status, waiting } = await run.summary();
    if (status === "interrupted" && waiting.length === 0) {
      throw new Problem(
        "refused",
        `Run "${id}" is interrupted. See what it is unsure of with: troupe resume ${shellWord(id)}`,
      );
    }
    return run.resolve(request, resolution);
  });
}

export function cancel(id: string, options: DriveOptions): Promise<number> {
  return steer(id, options, (run) => run.cancel(), statusOfStopped);
}

export async function undo(id: string, options: DriveOptions): Promise<number> {
  await read((troupe) => troupe.find(id));
  return drive(options, async (troupe) => (await troupe.find(id)).undo());
}

export async function release(
  id: string,
  options: DriveOptions & { reconcile?: boolean; abandon?: boolean },
): Promise<number> {
  const how = options.abandon ? "abandon" : options.reconcile ? "reconcile" : "retry";
  const isRun = !id.includes(":") || (await read((troupe) => troupe.find(id)).then(Boolean, () => false));
  if (!isRun) return (await import("./send.ts")).send("run.release", id, JSON.stringify({ how }), options);

  await read((troupe) => troupe.find(id));
  return drive(
    options,
    (troupe) => troupe.release(id, how).then(() => troupe.resume(id)),
    options.abandon ? statusOfStopped : undefined,
  );
}

function statusOfStopped(summary: RunSummary): number {
  return exitStatusOf(summary) === EXIT.waiting ? EXIT.waiting : EXIT.done;
}

/** The run is looked for first, so that a wrong id loads no plugin and leaves no trace. */
async function steer(
  id: string,
  options: DriveOptions,
  act: (run: Run) => Promise<unknown>,
  statusOf?: (summary: RunSummary) => number,
): Promise<number> {
  await read((troupe) => troupe.find(id));

  return drive(
    options,
    async (troupe) => {
      await act(await troupe.find(id));
      return troupe.resume(id);
    },
    statusOf,
  );
}

function resolutionOf({ done, retry, failed }: ResolveOptions): Resolution {
  if (done !== undefined) return { as: "done", output: outputFrom(done) };
  if (retry || failed) return { as: retry ? "retry" : "failed" };
  throw new Problem("invalid", "Say how the call turned out: --done OUTPUT, --retry or --failed.");
}

async function newestUnfinished(): Promise<string | undefined> {
  const unfinished = await read((troupe) => troupe.runs({ status: "unfinished" }));
  const chosen = unfinished.find(({ status }) => status === "interrupted") ?? unfinished[0];

  if (unfinished.length > 1) {
    say(`Resuming ${chosen?.id}. "troupe runs" lists the other ${unfinished.length - 1} unfinished.`);
  }
  return chosen?.id;
}
