import type { Message } from "../../events/model.ts";

/** A conversation, newest first, so that adding to it copies nothing. */
export type Transcript = { message: Message; earlier: Transcript } | undefined;

export function append(earlier: Transcript, message: Message): Transcript {
  return { message, earlier };
}

export function messagesOf(transcript: Transcript): Message[] {
  const messages: Message[] = [];
  for (let link = transcript; link; link = link.earlier) messages.push(link.message);
  return messages.reverse();
}
