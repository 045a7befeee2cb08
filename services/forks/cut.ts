// Where a fork leaves its original, and what it is told there.
import type { ForkRequest } from "../../commands/fork.ts";
import type { CommandLetter, Outcome } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { pathOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { isObject, type Json } from "../../events/json.ts";
import type { History } from "../history/history.ts";
import { isFromOutside, lastOf, type Move, movesIn, type Readers, settledBy } from "../history/moves.ts";
import { toolCallsEndedBy } from "../history/tool-calls.ts";

/** The field of a command that holds the user's words. */
const WORDS: Record<string, string> = {
  "agent.launch": "task",
  "orchestrator.launch": "goal",
  "conversation.launch": "message",
  "run.say": "text",
};

export interface Cut {
  kept: Logged[];
  /** The decision that holds the event, and the event itself. */
  move: Move;
  event: BareEvent;
  /** Where the commit of that decision is not kept: what its actor is given instead. */
  instead?: { command: CommandLetter["command"] } | { key: string; outcome: Outcome };
}

/** The whole tree is cut at one place in the log, so no child keeps anything that its parent has not asked for. */
export function cutOf(history: History, { at, result, message }: ForkRequest & { at: number }, readers: Readers): Cut {
  const move = moveAt(at, history, readers);
  const event = move.events[at - move.first] as BareEvent;
  const instead = result === undefined ? otherWords(move, at, message) : otherResult(move, at, result);

  const index = history.commits.indexOf(move.commit);
  return { kept: history.commits.slice(0, instead ? index : index + 1), move, event, instead };
}

function moveAt(n: number, history: History, readers: Readers): Move {
  for (const move of movesIn(history, readers)) if (lastOf(move) >= n) return move;
  throw new Error(`event ${n} has no cause`);
}

function otherResult(move: Move, at: number, output: Json): Cut["instead"] {
  const effect = settledBy(move);
  const call = toolCallsEndedBy(move).find(({ n }) => n === at);

  if (call && effect?.type === "call" && (effect.input() as { action: string }).action === "run") {
    return { key: effect.key, outcome: { status: "done", value: output, isBorrowed: true } };
  }
  if (effect?.type === "child" && at === move.first) {
    return { key: effect.key, outcome: { status: "done", value: { status: "completed", output } } };
  }

  const { type } = move.events[at - move.first] as BareEvent;
  const remedy = "Choose the event that holds one, such as agent.tool.completed or workflow.step.completed.";
  throw new Problem("invalid", `Event ${at} is ${type}, and not the result of a tool or a child. ${remedy}`);
}

function otherWords(
  { commit, cause, given, events, first }: Move,
  at: number,
  text: string | undefined,
): Cut["instead"] {
  const { command: type = "", id } = cause;
  const field = WORDS[type];
  if (text === undefined || !field || !isFromOutside(cause) || !isObject(given)) return undefined;

  // A start goes on to the first turn in the same decision, and a message there is one more.
  const holdsWords = ({ data }: BareEvent): boolean => Object.values(data).includes(given[field] ?? null);
  const isAtWords = at - first <= events.findLastIndex(holdsWords);
  if (!isAtWords || (type !== "run.say" && pathOf(commit.stream) !== "")) return undefined;

  return { command: { type, id, data: { ...given, [field]: text } } };
}
