// What a run did, in the terms by which runs are compared and judged.

import { z } from "zod";
import { idOf, pathOf } from "../../events/address.ts";
import type { AgentEvent } from "../../events/agent.ts";
import { canonical, Json } from "../../events/json.ts";
import { Ending, isEnding } from "../../events/run.ts";
import type { History } from "./history.ts";
import { movesIn, type Readers } from "./moves.ts";
import { toolCallsEndedBy } from "./tool-calls.ts";

export const Outline = z.object({
  id: z.string(),
  status: z.enum([...Ending.shape.status.options, "unfinished"]),
  output: Json,
  error: z.string().nullable(),
  path: z.array(z.string()).describe("Its replies and calls, child by child, whatever order parallel work ended in."),
  replies: z.array(z.string()).describe("What its agents wrote, in the same order."),
  calls: z.array(z.object({ tool: z.string(), input: Json })).describe("In the order that they ended, allowed or not."),
  tokens: z.object({ input: z.number(), output: z.number() }).describe("As cost and time, with what a fork copied."),
  cost: z.number().nullable().describe("Null if the price of any reply is unknown."),
  milliseconds: z.number(),
});
export type Outline = z.infer<typeof Outline>;

type ByPlace = Map<string, string[]>;

export function outlineOf(history: History, readers: Readers): Outline {
  const steps: ByPlace = new Map();
  const replies: ByPlace = new Map();
  const calls: Outline["calls"] = [];
  const tokens = { input: 0, output: 0 };
  let cost: number | null = 0;
  let ending: Ending | undefined;

  for (const move of movesIn(history, readers)) {
    const { commit, events, after } = move;
    const place = pathOf(commit.stream).slice(1);

    for (const { type, data } of events as AgentEvent[]) {
      if (type !== "agent.replied" && type !== "agent.compacted") continue;

      tokens.input += data.usage.input;
      tokens.output += data.usage.output;
      cost = cost === null || data.cost === null ? null : cost + data.cost;
      note(steps, place, type === "agent.replied" ? "reply" : "notes");

      const text =
        type === "agent.replied" && data.parts.map((part) => (part.type === "text" ? part.text : "")).join("");
      if (text) note(replies, place, text);
    }

    for (const { id, tool, input, error } of toolCallsEndedBy(move)) {
      const step = `${tool.name} ${canonical(input)}${error ? ` (${error.code})` : ""}`;
      calls.push({ tool: tool.name, input });
      note(steps, commit.kind === "agent" ? place : [place, id].filter(Boolean).join("/"), step);
    }

    if (commit.stream === history.top && isEnding(after.state.value)) ending = after.state.output;
  }

  return {
    id: idOf(history.top),
    status: ending?.status ?? "unfinished",
    output: ending?.output ?? null,
    error: ending?.error?.message ?? null,
    path: listed(steps),
    replies: listed(replies),
    calls,
    tokens,
    cost,
    milliseconds: timeTaken(history),
  };
}

function note(all: ByPlace, place: string, text: string): void {
  if (!all.get(place)?.push(text)) all.set(place, [text]);
}

function listed(all: ByPlace): string[] {
  return [...all].flatMap(([place, each]) => each.map((text) => (place ? `${place}: ${text}` : text)));
}

/** The time between the original and its fork does not count. */
function timeTaken({ commits }: History): number {
  const spans = new Map<string | undefined, { from: number; to: number }>();

  for (const { copyOf, at } of commits) spans.set(copyOf, { from: spans.get(copyOf)?.from ?? at, to: at });
  return [...spans.values()].reduce((sum, { from, to }) => sum + Math.max(0, to - from), 0);
}
