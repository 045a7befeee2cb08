// The tool calls of one run, for another to be given in place of making them.
import { type Call, type Outcome, UNKNOWN } from "../../commands/letter.ts";
import type { ToolRequest } from "../../commands/tool.ts";
import { pathOf } from "../../events/address.ts";
import { canonical, type Json } from "../../events/json.ts";
import type { History } from "./history.ts";
import { type Move, movesIn, type Readers } from "./moves.ts";
import { openToolCalls, toolCallsEndedBy } from "./tool-calls.ts";

/** The failures of a call that did reach its tool. */
const MADE = ["tool", "output", "timeout"];

/** A call, as far as it takes to tell it from others. */
export interface Asking {
  tool: string;
  input: Json;
  /** Where it stands in its tree. It is the same in a copy of the tree. */
  place: string;
}

export interface RecordedCall extends Asking {
  /** It is unknown for a call that has begun, or is about to, and has not ended. */
  outcome: Outcome;
}

/** Those that reached their tools, oldest first. */
export function recordOf(history: Pick<History, "commits">, readers: Readers): RecordedCall[] {
  const ended: RecordedCall[] = [];
  const latest = new Map<string, Move>();

  for (const move of movesIn(history, readers)) {
    latest.set(move.commit.stream, move);

    for (const { stream, id, attempt, tool, input, output: value, error } of toolCallsEndedBy(move)) {
      if (error && !MADE.includes(error.code)) continue;

      const outcome: Outcome = error ? { status: "failed", error } : { status: "done", value };
      const place = placeOf(stream, id, attempt);
      ended.push({ tool: tool.name, input, place, outcome: { ...outcome, isBorrowed: true } });
    }
  }
  return [...ended, ...[...latest.values()].flatMap(underWayAfter)];
}

function underWayAfter({ commit: { stream, kind }, after }: Move): RecordedCall[] {
  return openToolCalls(kind, after.state).flatMap(({ id, attempt, tool, input, phase }) =>
    tool && phase !== "screening" && phase !== "asking"
      ? { tool: tool.name, input, place: placeOf(stream, id, attempt), outcome: UNKNOWN }
      : [],
  );
}

export function placeOf(stream: string, id: string, attempt = 1): string {
  return `${pathOf(stream)} ${id} ${attempt}`;
}

export function askingIn(tool: string, { stream, effect, input }: Call<ToolRequest>): Asking {
  const [, id = "", attempt = "1"] = /^(.*?)(?:~(\d+))?(?::.*)?$/s.exec(effect) ?? [];
  return { tool, input: input.input, place: placeOf(stream, id, Number(attempt)) };
}

/** What a tool would say, had it done as recorded. */
export function answerTo({ action }: ToolRequest, recorded: Outcome): Outcome {
  if (action === "run") return recorded;
  if (action === "screen") return { status: "done", value: { approved: false } };
  return { status: "done", value: recorded.status === "done" ? { output: recorded.value } : null, isBorrowed: true };
}

export function keyOf({ tool, input }: Pick<Asking, "tool" | "input">): string {
  return `${tool} ${canonical(input)}`;
}
