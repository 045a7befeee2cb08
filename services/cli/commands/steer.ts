// The commands that move a run on which has already started.

import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import { missedProject } from "../../project/folder/whereabouts.ts";
import type { ForkOptions, Resolution, Run } from "../../runs/run.ts";
import type { RunSummary } from "../../runs/summary.ts";
import { needsPerson } from "../../runs/waits.ts";
import type { Troupe } from "../../system/troupe.ts";
import { type DriveOptions, drive } from "../drive.ts";
import { listedToolSchema } from "../input-schemas.ts";
import { fitted, readJson, readOutput } from "../json-argument.ts";
import { read } from "../read-only.ts";
import { EXIT, printJson, say, shellWord } from "../terminal/output.ts";
import { exitStatusOf } from "../terminal/summary.ts";

type Request = string | undefined;

export async function resume(given: string | undefined, options: DriveOptions & { maxCost?: number }): Promise<number> {
  const id = given ?? (await newestUnfinished());
  const { maxCost } = options;
  if (id !== undefined) return steer(id, options, async (run) => maxCost !== undefined && run.fund(maxCost));

  const base = (await read((troupe) => troupe.knowledgeBases())).find(({ isSettled }) => !isSettled);
  if (base) return (await import("./ingest.ts")).sync(base.name, options);

  sayMissedProject();
  say("There is no unfinished run.");
  if (options.json) printJson(null);
  return EXIT.done;
}

interface ApproveOptions extends DriveOptions {
  always?: boolean;
  edit?: string;
}

export async function approve(id: string, request: Request, options: ApproveOptions): Promise<number> {
  const given = options.edit === undefined ? undefined : await readEdit(options.edit);

  return steer(id, options, async (run, troupe) => {
    // An edit holds only some of the fields, so it is the run that says whether it fits.
    const edit = given && (await fitted({ value: given }, () => editSchema(run, request, troupe)));
    return run.approve(request, { always: options.always, edit: edit as JsonObject | undefined });
  });
}

async function readEdit(given: string): Promise<JsonObject> {
  const { value } = await readJson(given, "--edit");
  if (isObject(value)) return value;

  throw new Problem("invalid", '--edit takes the fields to change, such as {"cents": 500}.');
}

/** The approval step of a workflow has no schema, so the values that it shows stand for one. */
async function editSchema(run: Run, request: Request, troupe: Troupe): Promise<z.ZodType | undefined> {
  const { waiting } = await run.summary();
  const wait = waiting.find(({ id, kind }) => kind === "approval" && (request === undefined || id === request));
  if (wait?.kind !== "approval") return undefined;

  return wait.tool === null ? schemaLike(wait.input) : listedToolSchema(wait.tool, troupe);
}

function schemaLike(shown: Json): z.ZodType {
  if (typeof shown === "number") return z.number();
  if (typeof shown === "boolean") return z.boolean();
  if (!isObject(shown)) return z.unknown();

  return z.object(Object.fromEntries(Object.entries(shown).map(([key, value]) => [key, schemaLike(value)])));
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

export async function resolve(id: string, request: Request, options: ResolveOptions): Promise<number> {
  const resolution = await resolutionOf(options);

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
  await checkExists(id);
  return drive(options, async (troupe) => (await troupe.find(id)).undo());
}

export async function fork(id: string, options: DriveOptions & ForkOptions & { result?: string }): Promise<number> {
  const { json: _, detach: __, result, ...asked } = options;
  const changes = { ...asked, result: result === undefined ? undefined : await readOutput(result) };

  await checkExists(id);
  return drive({ ...options, isNew: true }, async (troupe) => (await troupe.find(id)).fork(changes));
}

export async function release(
  id: string,
  options: DriveOptions & { reconcile?: boolean; abandon?: boolean },
): Promise<number> {
  const how = options.abandon ? "abandon" : options.reconcile ? "reconcile" : "retry";
  const isRun = !id.includes(":") || (await read((troupe) => troupe.find(id)).then(Boolean, () => false));
  if (!isRun) return (await import("./send.ts")).send("run.release", id, JSON.stringify({ how }), options);

  await checkExists(id);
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
  act: (run: Run, troupe: Troupe) => Promise<unknown>,
  statusOf?: (summary: RunSummary) => number,
): Promise<number> {
  await checkExists(id);

  return drive(
    options,
    async (troupe) => {
      await act(await troupe.find(id), troupe);
      return troupe.resume(id);
    },
    statusOf,
  );
}

/** A run that is not here may be the project's, in a folder above. */
async function checkExists(id: string): Promise<void> {
  await read((troupe) => troupe.find(id)).catch((error: unknown) => {
    sayMissedProject();
    throw error;
  });
}

async function resolutionOf({ done, retry, failed }: ResolveOptions): Promise<Resolution> {
  if (done !== undefined) return { as: "done", output: await readOutput(done) };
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

function sayMissedProject(): void {
  const notice = missedProject(".");
  if (notice) say(`warning: ${notice}`);
}
