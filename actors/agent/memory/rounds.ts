// How the rounds of `until` change what an agent remembers.
import { asText } from "../../../events/json.ts";
import { head } from "../bytes.ts";
import type { Loop, On, Update } from "../context.ts";
import { entriesOf, rewritten } from "../transcript.ts";
import { AFRESH } from "./messages.ts";

const MOST_NOTES = 10;
const LONGEST_NOTE = 2000;

/** Its sub-agents get the same policy, so they work in the same place and are held to the same files. */
export function prepare({ context: { definition, policy }, event }: On<"agent.loop.prepared">): Update {
  const dir = event.data.worktree?.dir ?? policy.workspace?.dir;
  const protect = [...(policy.workspace?.protect ?? []), ...(definition.until?.protect ?? [])];

  return { policy: { ...policy, workspace: { dir, protect } }, loop: { round: 1, answer: null, notes: [] } };
}

export function endRound({ context, event: { data } }: On<"agent.round.ended">): Update {
  const note = `Round ${data.round}: ${head(asText(data.output), LONGEST_NOTE)}`;
  const notes = [...(context.loop as Loop).notes, note].slice(-MOST_NOTES);

  // A message that comes after a pass opens a round too, so each check has a number of its own.
  return { loop: { ...context.loop, round: data.round + 1, answer: data.output, notes } };
}

export function noteCheck({ context, event }: On<"agent.round.checked">): Update {
  return { loop: { ...(context.loop as Loop), wasNotFound: event.data.isNotFound } };
}

/** Only the user's own words stay. */
export function beginRound({ context: { transcript, heard, turn } }: On<"agent.round.started">): Update {
  const said = heard.map((text) => ({ message: { role: "user" as const, text }, turn }));
  const kept = [...entriesOf(transcript).slice(0, 1), ...said];

  return { ...AFRESH, transcript: rewritten(kept), notes: undefined, counted: undefined };
}

export function abandon({ context, event: { data } }: On<"agent.loop.abandoned">): Update {
  return { loop: { ...(context.loop as Loop), error: data.error } };
}
