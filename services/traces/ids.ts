// Ids follow from names, so hosts agree on them without a word, before a crash and after it.
import { hash } from "node:crypto";
import { isInRun, parentOf, rootOf } from "../../events/address.ts";
import type { Span } from "../../infra/traces/port.ts";

export type Place = Pick<Span, "traceId" | "spanId" | "parentId">;

/** A stream, and the id of its log. That keeps apart the runs of two projects which use the same id. */
export interface Actor {
  log: string;
  stream: string;
}

/** Whether an actor has a span. A root that is no run may live for ever, so each of its children begins a trace. */
export function hasSpan(stream: string): boolean {
  return isInRun(stream) || stream !== rootOf(stream);
}

export function placeOfActor({ log, stream }: Actor): Place {
  const top = isInRun(stream) ? rootOf(stream) : stream.split("/", 2).join("/");

  return {
    traceId: idFrom([log, top], 32),
    spanId: spanIdOf(log, stream),
    parentId: stream === top ? undefined : spanIdOf(log, parentOf(stream)),
  };
}

/** `name` tells the call from its caller's others. Where no caller has a span, it is a trace by itself. */
export function placeOfCall(caller: Actor | undefined, name: string): Place {
  const seed = [caller?.log, caller?.stream, name];
  const above = caller && hasSpan(caller.stream) ? placeOfActor(caller) : undefined;

  return {
    traceId: above?.traceId ?? idFrom(["call", ...seed], 32),
    spanId: idFrom(seed, 16),
    parentId: above?.spanId,
  };
}

function spanIdOf(log: string, stream: string | undefined): string {
  return idFrom([log, stream, null], 16);
}

function idFrom(seed: unknown[], length: number): string {
  return hash("sha256", JSON.stringify(seed)).slice(0, length);
}
