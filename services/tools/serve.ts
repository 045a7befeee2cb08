import type { z } from "zod";
import { CANCELLED, type Call, failed, type Outcome, UNKNOWN } from "../../commands/letter.ts";
import { isProblem } from "../../commands/problem.ts";
import { type ToolRequest, toolSubject, toolsetOf } from "../../commands/tool.ts";
import { UNTIL_TOOL } from "../../commands/until.ts";
import { explain } from "../../commands/validation.ts";
import { Duration } from "../../events/duration.ts";
import { messageOf } from "../../events/failure.ts";
import { hasText, isObject, type Json, mapLeaves } from "../../events/json.ts";
import type { Bus, Stop } from "../../infra/bus/port.ts";
import type { Clock } from "../../infra/clock/port.ts";
import { NoAnswer, Unusable } from "../../infra/toolsets/port.ts";
import { placeOf } from "../text/place.ts";
import { HIDDEN } from "../text/secrets.ts";
import { contextFor } from "./context.ts";
import { Cut, cutAfter } from "./cut.ts";
import type { AnyTool, ToolContext } from "./define.ts";
import { isSafeToRepeat } from "./describe.ts";
import { resultOf } from "./result.ts";
import { screen } from "./screen.ts";
import { ToolSecrets } from "./secrets.ts";
import { supervise } from "./supervise.ts";

const MOST_MESSAGE = 100_000;

export interface ToolParts {
  dir: string;
  bus: Bus;
  clock: Clock;
  /** The unsafe calls in flight, by key. A person's retry must not run beside the call that it doubts. */
  running?: Map<string, Promise<Outcome>>;
  project: { settings: { env: Readonly<NodeJS.ProcessEnv> } };
}

export type Answerer = (call: Call<ToolRequest>, signal: AbortSignal) => Promise<Outcome>;

/** Enters a tool's own code. */
type Enter = <Result>(code: () => Result) => Result;

export function serveTool(tool: AnyTool, parts: ToolParts): Stop {
  return parts.bus.serve(toolSubject(tool.name), answererOf(tool, parts));
}

/** Whatever the tool does, the answer is an outcome and never an error. */
export function answererOf(tool: AnyTool, parts: ToolParts): Answerer {
  const usualTimeout = Duration.parse(tool.timeout ?? "1h");
  const secrets = new ToolSecrets(tool, parts.project.settings.env);
  // Cutting costs a thread for each call, and a toolset's code is Troupe's own.
  const mayBeCut = tool.timeout !== undefined && !toolsetOf(tool.name);
  const { dir, bus, running = new Map<string, Promise<Outcome>>() } = parts;
  const conceal = (outcome: Outcome): Outcome => secrets.hideIn(outcome);

  return (call, signal) => {
    const { action, timeout = usualTimeout } = call.input;
    const isSafe = action !== "run" || isSafeToRepeat(tool);

    // The run took this tool to be safe to repeat, and today's code says that it is not.
    if (!isSafe && call.repeat === "safe" && call.attempt > 1) return Promise.resolve(UNKNOWN);

    if (secrets.refusal) return Promise.resolve(secrets.refusal);

    // The check of `until` is safe to repeat, but a cancel must wait until its processes have gone.
    const mayBeLeft = isSafe && tool.name !== UNTIL_TOOL;

    const enter: Enter = mayBeCut ? (code) => cutAfter(timeout, code) : (code) => code();
    const work = (controller: AbortController): Promise<Outcome> =>
      perform(tool, call, controller, { dir, bus, secrets, enter }).then(conceal, (error) =>
        conceal(failed(codeOf(error), describe(error, dir))),
      );
    const start = (): Promise<Outcome> => supervise(work, { clock: parts.clock, timeout, signal, mayBeLeft });
    if (isSafe) return start();

    const outcome = running.get(call.key) ?? start().finally(() => running.delete(call.key));
    running.set(call.key, outcome);
    return outcome;
  };
}

async function perform(
  tool: AnyTool,
  call: Call<ToolRequest>,
  controller: AbortController,
  parts: Pick<ToolParts, "dir" | "bus"> & { secrets: ToolSecrets; enter: Enter },
): Promise<Outcome> {
  const { enter } = parts;
  const { action, undoes, input: given } = call.input;
  const context = contextFor(call, controller, parts.dir, parts.secrets.values);

  // The real value is gone from the history, and writing this in its place would spoil a file or a record.
  if (!tool.readOnly && tool.name !== UNTIL_TOOL && hasText(given, (text) => text.includes(HIDDEN))) {
    return failed(
      "invalid",
      `It was not run: its arguments hold ${HIDDEN}, which stands for a value that was removed. Leave that part out.`,
    );
  }

  const parsed = await parseArguments(tool, given);
  if (!parsed.success) {
    return failed("invalid", `Bad arguments for ${tool.name}: ${explain(parsed.error, tool.input, given)}`);
  }

  if (action === "check") {
    const output = await enter(() => tool.check?.(parsed.data, context));
    return resultOf(output === undefined || output === null ? null : { output });
  }

  if (undoes) {
    const { undo } = tool;
    if (!undo) return failed("invalid", `${tool.name} has no "undo" on the host that serves it.`);

    const undoing = Object.assign(context, { undoes: undoes.key });
    return act(
      tool,
      context,
      async () => void (await enter(() => undo.call(tool, parsed.data, undoes.output, undoing))),
    );
  }

  const screening = await enter(() => screen(tool, parsed.data, context, call, parts.bus));
  if (action === "screen") return resultOf(screening);

  // Asked again, because the folder or the tool may have changed since the call was screened.
  if ("reason" in screening) return failed("denied", `It was not run, because it needs approval: ${screening.reason}`);
  if (tool.approval && context.signal.aborted) return CANCELLED;

  return act(tool, context, () => enter(() => tool.run(parsed.data, context)));
}

/** Templates and models both write null for what they leave out, so a field that takes no null is left out. */
async function parseArguments({ input }: AnyTool, given: Json): Promise<z.ZodSafeParseResult<unknown>> {
  // A copy, because the arguments are part of the caller's state and the tool is free to change its own.
  const copy = mapLeaves(given, (leaf) => leaf);

  const parsed = await input.safeParseAsync(copy);
  if (parsed.success || !isObject(copy)) return parsed;

  const blamed = parsed.error.issues.map(({ path }) => path[0]);
  const kept = Object.entries(copy).filter(([field, value]) => value !== null || !blamed.includes(field));
  if (kept.length === Object.keys(copy).length) return parsed;

  const without = await input.safeParseAsync(Object.fromEntries(kept));
  return without.success ? without : parsed;
}

async function act(tool: AnyTool, context: ToolContext, work: () => unknown): Promise<Outcome> {
  try {
    return resultOf(await work());
  } catch (error) {
    if (error instanceof Unusable) return failed("output", error.message);
    if (isSafeToRepeat(tool)) throw error;

    if (error instanceof NoAnswer || error instanceof Cut) {
      return { status: "unknown", reason: error.message.slice(0, MOST_MESSAGE).toWellFormed() };
    }

    // A request that is aborted half way may well have arrived.
    if (context.signal.aborted && !isProblem(error, "cancelled")) return UNKNOWN;
    throw error;
  }
}

function codeOf(error: unknown): string {
  if (error instanceof Cut) return "timeout";
  return error instanceof NoAnswer || isProblem(error, "unavailable", "storage") ? "unavailable" : "tool";
}

function describe(error: unknown, dir: string): string {
  const message = messageOf(error).slice(0, MOST_MESSAGE);
  const isWorded = error instanceof Error || (typeof error === "string" && error !== "");
  if (!isWorded) return `The tool threw ${message || '""'}, which is not an Error.`;

  // These two are a mistake in the tool's code, and not something that it meant to say.
  const place = (error instanceof TypeError || error instanceof ReferenceError) && placeOf(error, dir);
  return message + (place ? ` (${place})` : "");
}
