import { expect } from "vitest";
import type { Outcome } from "../simulate.ts";
import { CHAT, NOTES } from "../workload.ts";

/** The Coder hears each message once and in order, and each of its answers reaches the user once. */
export function checkMessages({ world: { heard, runs, cancelled } }: Outcome) {
  if (!runs.includes(CHAT)) return;

  const from = (stream: string, type: string) =>
    heard.filter((event) => event.stream === stream && event.type === type);

  const texts = from(`${CHAT}/coder`, "agent.message.received").map(({ data }) => data.text);
  const notes = texts.join().match(/note-\d/g) ?? [];
  expect(notes, "what the Coder heard").toEqual(cancelled.has(CHAT) ? NOTES.slice(0, notes.length) : NOTES);
  if (cancelled.has(CHAT)) return;

  const answers = from(`${CHAT}/coder`, "agent.message.processed");
  expect(from(CHAT, "conversation.replied"), "the replies").toHaveLength(answers.length);
}
