// What led to a run's result.
import { SEARCH_TOOL } from "../../commands/knowledge.ts";
import { RECALL_TOOL } from "../../commands/memory.ts";
import { idOf, isWithin } from "../../events/address.ts";
import type { AgentEvent } from "../../events/agent.ts";
import type { Failure } from "../../events/failure.ts";
import { isObject, type Json } from "../../events/json.ts";
import type { Memory } from "../../events/memory.ts";
import { callsOf, textOf } from "../../events/model.ts";
import type { OrchestratorEvent } from "../../events/orchestrator.ts";
import { type Ending, isEnding } from "../../events/run.ts";
import type { History } from "./history.ts";
import { isFromOutside, lastOf, type Move, movesIn, type Readers } from "./moves.ts";
import { type ToolCall, toolCallsEndedBy } from "./tool-calls.ts";

type Fact =
  | { kind: "command"; type: string; id?: string; from?: string; text?: string }
  | { kind: "answer"; answer: string; request: string; by?: string }
  | { kind: "model"; model: string; text: string; tools: string[]; cost: number | null }
  | { kind: "tool"; tool: string; input: Json; error?: Failure; isBorrowed: boolean }
  | { kind: "passage"; base: string; citation: string }
  | { kind: "memory"; id: string; sort: Memory["kind"]; text: string }
  | { kind: "decision"; approved: boolean; by: string; reason: string }
  | ({ kind: "ending" } & Omit<Ending, "trail">);

/** `n` is the event, and `run` the run or child that it befell. */
export type WhyLink = Fact & { n: number; run: string };

/** Oldest first. For a child, that is also all that had happened above and beside it before it began. */
export function chainBehind(stream: string, history: History, readers: Readers): WhyLink[] {
  const links: WhyLink[] = [];
  let hasBegun = false;

  for (const move of movesIn(history, readers)) {
    const isOwn = isWithin(move.commit.stream, stream);
    hasBegun ||= isOwn;

    if ((isOwn || !hasBegun) && !isAfterthought(move, stream)) links.push(...linksIn(move));
    if (move.commit.stream === stream && move.after.state.status === "done") break;
  }
  return links;
}

/** Lessons are drawn once the result is settled. */
function isAfterthought({ commit, after }: Move, asked: string): boolean {
  const { parent } = after.origin;
  return parent?.kind === "orchestrator" && parent.key === "learn" && commit.stream !== asked;
}

function linksIn(move: Move): WhyLink[] {
  const { commit, first, events } = move;
  const at = (n: number, facts: Fact[]): WhyLink[] => facts.map((fact) => ({ n, run: idOf(commit.stream), ...fact }));

  return [
    ...at(first, commandIn(move)),
    ...events.flatMap((event, index) => at(first + index, factsIn(event as AgentEvent | OrchestratorEvent))),
    ...toolCallsEndedBy(move).flatMap((call) => at(call.n, factsOf(call))),
    ...at(lastOf(move), endingIn(move)),
  ].sort((a, b) => a.n - b.n);
}

/** The books of a budget, and what runs pass on to each other, are only the means. */
function commandIn({ commit, cause, given, events }: Move): Fact[] {
  const { command, id, from } = cause;
  if (!command || !isFromOutside(cause) || events.length === 0) return [];

  const { task, goal, message, text } = isObject(given) ? given : {};
  const words = task ?? goal ?? message ?? text;
  const type = commit.kind === "budget" ? "run.fund" : command.replace(/\.launch$/, ".start");

  return [{ kind: "command", type, id, from, text: typeof words === "string" ? words : undefined }];
}

function factsIn({ type, data }: AgentEvent | OrchestratorEvent): Fact[] {
  switch (type) {
    case "agent.replied": {
      const { model, parts, cost } = data;
      return [{ kind: "model", model, text: textOf(parts), tools: callsOf(parts).map(({ tool }) => tool), cost }];
    }
    case "agent.compacted":
      return [{ kind: "model", model: data.model, text: data.notes, tools: [], cost: data.cost }];

    case "approval.granted":
    case "approval.denied":
    case "question.answered":
      return [{ kind: "answer", answer: type.split(".")[1] ?? "", request: data.request, by: data.by }];
    case "outcome.resolved":
      return [{ kind: "answer", answer: `resolved as ${data.as}`, request: data.request, by: data.by }];

    case "agent.recalled":
    case "orchestrator.recalled":
      return data.memories.map(remembered);
    case "orchestrator.decided":
      return [{ kind: "decision", approved: data.approved, by: data.by, reason: data.reason }];
    default:
      return [];
  }
}

function factsOf({ tool: { name: tool }, input, output, error, isBorrowed }: ToolCall): Fact[] {
  const passages = tool === SEARCH_TOOL && isObject(output) && Array.isArray(output.passages) ? output.passages : [];
  const memories = tool === RECALL_TOOL && Array.isArray(output) ? output : [];

  return [
    { kind: "tool", tool, input, error, isBorrowed },
    ...(passages as { base: string; citation: string }[]).map(
      ({ base, citation }): Fact => ({ kind: "passage", base, citation }),
    ),
    ...(memories as Memory[]).map(remembered),
  ];
}

function remembered({ id, kind: sort, text }: Memory): Fact {
  return { kind: "memory", id, sort, text };
}

function endingIn({ before, after: { state } }: Move): Fact[] {
  if (before.state.status === "done" || !isEnding(state.value)) return [];

  const { status, output, error } = state.output as Ending;
  return [{ kind: "ending", status, output, error }];
}
