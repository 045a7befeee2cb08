import { asText } from "../../events/json.ts";
import { callsOf, type Message, textOf } from "../../events/model.ts";

export interface Entry {
  message: Message;
  /** The turn that it belongs to, which names the calls that a tool message answers. */
  turn: number;
  /** How many tokens its signatures may stand for, when they go back to the model that made them. */
  hidden?: number;
}

/** A conversation, newest first, so that adding to it copies nothing. */
export type Transcript = (Entry & { earlier: Transcript }) | undefined;

export function append(earlier: Transcript, message: Message, turn: number, hidden?: number): Transcript {
  return { message, turn, hidden, earlier };
}

/** Oldest first. */
export function entriesOf(transcript: Transcript): Entry[] {
  const entries: Entry[] = [];
  for (let link = transcript; link; link = link.earlier) entries.push(link);
  return entries.reverse();
}

/**
 * Signed thinking is bound to all that came before it, so it cannot outlive a change to that. A message of no
 * model is foreign to each, and loses its thinking and signatures when it is sent.
 */
export function unsigned(message: Message): Message {
  return message.role === "assistant" ? { ...message, model: "" } : message;
}

export function rewritten(entries: Entry[]): Transcript {
  return entries.reduce<Transcript>(
    (earlier, { message, turn }) => append(earlier, unsigned(message), turn),
    undefined,
  );
}

/** A message as another model is told of it. */
export function linesOf(message: Message): string[] {
  if (message.role === "user") return [`user: ${message.text}`];
  if (message.role === "tool")
    return message.results.map(({ output, failed }) => `${failed ? "error" : "result"}: ${asText(output)}`);

  const calls = callsOf(message.parts).map(({ tool, input }) => `called: ${tool} ${JSON.stringify(input)}`);
  return [...(textOf(message.parts).trim() ? [`said: ${textOf(message.parts)}`] : []), ...calls];
}
