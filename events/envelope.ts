import { z } from "zod";
import { idOf, pathOf, rootOf } from "./address.ts";
import { type Cause, type Logged, type Position, versionBefore } from "./commit.ts";
import { hash } from "./hash.ts";
import { isObject, JsonObject } from "./json.ts";

/** An event as an actor gives it, and as the decoder gives it back. */
export interface BareEvent {
  type: string;
  data: JsonObject;
}

/** An event as subscribers see it. */
export const Envelope = z.object({
  id: z.string().describe("Unique in the log."),
  type: z.string().describe("Such as `agent.replied`."),
  stream: z
    .string()
    .describe(
      "A run's id, PARENT/KEY for its child, or KIND:ID for any other actor. Within an id, %, / and : are percent-encoded.",
    ),
  version: z.int().describe("Its place in its own stream, from 1. Commits without events leave gaps."),
  position: z.string().describe("Its place in the whole log. It is opaque, but sorts in the log's order as text."),
  at: z.string().describe("The time of its commit, in ISO 8601."),
  correlationId: z.string().describe("The id of the root run or actor."),
  causationId: z.string().describe("The id of the command or effect that led to it."),
  from: z.string().optional().describe("Who sent that command: a user, a token, or another actor."),
  data: JsonObject,
  isCopy: z
    .literal(true)
    .optional()
    .describe("It did not happen again: a fork copied it, or was given it as the result of a call that was not made."),
});
export type Envelope = z.infer<typeof Envelope>;

export function envelopesOf(commit: Logged<BareEvent>): Envelope[] {
  const causes = commit.causes.flatMap((cause) => Array<Cause>(cause.events).fill(cause));
  // A copy of the commit under another root has events of its own.
  const tree = hash(rootOf(commit.stream)).toString(36);
  const at = new Date(commit.at).toISOString();

  return commit.events.map(({ type, data }, index) => ({
    id: `${commit.id}.${tree}.${index}`,
    type,
    stream: commit.stream,
    version: versionBefore(commit) + index + 1,
    position: eventPosition(commit.position, index),
    at,
    correlationId: idOf(rootOf(commit.stream)),
    causationId: causationOf(commit, causes[index]),
    ...(causes[index]?.from && { from: causes[index].from }),
    data,
    ...((commit.copyOf !== undefined || (isBorrowed(causes[index]) && causes[index] !== causes[index - 1])) && {
      isCopy: true as const,
    }),
  }));
}

function isBorrowed(cause: Cause | undefined): boolean {
  return cause?.effect !== undefined && isObject(cause.given) && cause.given.isBorrowed === true;
}

function eventPosition(commit: Position, index: number): Position {
  return `${commit}.${String(index).padStart(6, "0")}`;
}

/** The position of the commit that holds an event. */
export function commitPosition(event: Position): Position {
  return event.split(".")[0] ?? event;
}

function causationOf(commit: Logged<BareEvent>, cause: Cause | undefined): string {
  if (cause?.effect) return `${pathOf(commit.stream)}#${cause.effect}`;
  return cause?.id ?? commit.id;
}
