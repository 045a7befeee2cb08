import type { Message } from "../../events/model.ts";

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
