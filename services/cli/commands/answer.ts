// The commands that answer a run.
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import type { Resolution, Run } from "../../runs/run.ts";
import { needsPerson } from "../../runs/waits.ts";
import type { Troupe } from "../../system/troupe.ts";
import { type DriveOptions, driveExisting } from "../drive.ts";
import { listedToolSchema } from "../input-schemas.ts";
import { fitted, readJson, readOutput } from "../json-argument.ts";
import { say, shellWord } from "../terminal/output.ts";

type Request = string | undefined;

interface ApproveOptions extends DriveOptions {
  always?: boolean;
  edit?: string;
}

export async function approve(id: string, request: Request, options: ApproveOptions): Promise<number> {
  const given = options.edit === undefined ? undefined : await readEdit(options.edit);

  return answer(id, options, async (run, troupe) => {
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
  return answer(id, options, async (run) => {
    const { waiting } = await run.summary();
    await run.say(words.join(" "), { request: options.request });

    const isQueued = waiting.some(needsPerson) && !waiting.some(({ kind }) => kind === "message");
    if (isQueued) say("The message is queued for the next turn. It does not answer what the run is waiting for.");
  });
}

export function deny(id: string, request: Request, options: DriveOptions & { reason?: string }): Promise<number> {
  return answer(id, options, (run) => run.deny(request, { reason: options.reason }));
}

interface ResolveOptions extends DriveOptions {
  done?: string;
  retry?: boolean;
  failed?: boolean;
}

export async function resolve(id: string, request: Request, options: ResolveOptions): Promise<number> {
  const resolution = await resolutionOf(options);

  return answer(id, options, async (run) => {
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

async function resolutionOf({ done, retry, failed }: ResolveOptions): Promise<Resolution> {
  if (done !== undefined) return { as: "done", output: await readOutput(done) };
  if (retry || failed) return { as: retry ? "retry" : "failed" };
  throw new Problem("invalid", "Say how the call turned out: --done OUTPUT, --retry or --failed.");
}

/** A handle that has answered a run drives it. */
function answer(
  id: string,
  options: DriveOptions,
  send: (run: Run, troupe: Troupe) => Promise<unknown>,
): Promise<number> {
  return driveExisting(id, options, async (run, troupe) => {
    await send(run, troupe);
    return run;
  });
}
