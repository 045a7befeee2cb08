// The text that a span carries when the user asks for it. Images are never sent.
import type { ModelRequest } from "../../commands/model.ts";
import { callsOf, type Message, type Part, type Reply } from "../../events/model.ts";
import type { Attributes } from "../../infra/traces/port.ts";
import type { Scrub } from "../kernel/plain.ts";
import { redactFields } from "../logging/redact.ts";

/** By the attribute's name. */
export type Content = Record<string, unknown>;

const MOST_CHARACTERS = 64_000;
const INPUT = "gen_ai.input.messages";
const TOO_LARGE = JSON.stringify("[too large]");

export function contentOfChat({ instructions, messages }: ModelRequest, reply: Reply | undefined): Content {
  return {
    "gen_ai.system_instructions": [{ type: "text", content: instructions }],
    [INPUT]: messages.map((message, index) => messageOf(message, messages[index - 1])),
    "gen_ai.output.messages": reply && [
      { role: "assistant", parts: reply.parts.map(partOf), finish_reason: finishReasonOf(reply) },
    ],
  };
}

export function finishReasonOf({ stop, parts }: Reply): string {
  if (stop !== "complete") return stop === "truncated" ? "length" : "content_filter";
  return callsOf(parts).length > 0 ? "tool_call" : "stop";
}

/** Each as JSON of a bounded size, redacted as a log's lines are. */
export function attributesOf(content: Content, scrub: Scrub): Attributes {
  const given = Object.entries(content).filter(([, value]) => value !== undefined);

  return Object.fromEntries(
    given.map(([name, value]) => [name, name === INPUT ? latestOf(value as unknown[], scrub) : wholeOf(value, scrub)]),
  );
}

function wholeOf(value: unknown, scrub: Scrub): string {
  const text = redacted(value, scrub);
  return text.length > MOST_CHARACTERS ? TOO_LARGE : text;
}

/** The earlier messages of a long conversation are in its earlier spans. */
function latestOf(messages: unknown[], scrub: Scrub): string {
  const kept: string[] = [];
  let room = MOST_CHARACTERS;

  for (const message of messages.toReversed()) {
    const text = redacted(message, scrub);
    room -= text.length + 1;
    if (room <= 0) break;
    kept.unshift(text);
  }
  return `[${kept.join(",")}]`;
}

function redacted(value: unknown, scrub: Scrub): string {
  return JSON.stringify(redactFields({ value }, scrub).value);
}

function messageOf(message: Message, previous: Message | undefined): object {
  if (message.role === "user") return { role: "user", parts: [{ type: "text", content: message.text }] };
  if (message.role === "assistant") return { role: "assistant", parts: message.parts.map(partOf) };

  const calls = previous?.role === "assistant" ? callsOf(previous.parts) : [];
  const parts = message.results.map(({ output }, index) => ({
    type: "tool_call_response",
    id: calls[index]?.id,
    response: output,
  }));
  return { role: "tool", parts };
}

function partOf(part: Part): object {
  if (part.type === "call") return { type: "tool_call", id: part.id, name: part.tool, arguments: part.input };
  return { type: part.type === "text" ? "text" : "reasoning", content: part.text };
}
