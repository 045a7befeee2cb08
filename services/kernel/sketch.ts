// A commit records what its actor was given, so that a decision can be made again. Most of that is in its events.
import { isDeepStrictEqual } from "node:util";
import type { Sketch } from "../../events/commit.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { type Scrub, scrubbedJson } from "./codec.ts";

/** What an actor chose not to keep is not kept for it, beyond this many characters. */
const LONGEST = 2048;
const SHORTEST_SHARED = 16;
const DEEPEST = 3;
const EVENTS_SEARCHED = 8;
const STATUSES: unknown[] = ["done", "failed", "unknown"];

type Place = [event: number, field?: string];
type Held = { value: unknown; place: Place };

/** Undefined if too much of the value is in none of the events. */
export function sketchOf(given: unknown, events: { data?: object }[], scrub: Scrub): Sketch | undefined {
  const held = events
    .slice(0, EVENTS_SEARCHED)
    .flatMap(({ data = {} }, index): Held[] => [
      { value: data, place: [index] },
      ...Object.entries(data).map(([field, value]): Held => ({ value, place: [index, field] })),
    ]);

  try {
    const text = scrubbedJson(drawn(given ?? null, held, 0), scrub);
    return text.length <= LONGEST ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether every text and number in it is in the events too. An actor may have left a password out on purpose. */
export function addsNothing(sketch: Sketch, events: { data?: object }[]): boolean {
  const own = leavesOf(sketch, true).filter((leaf) => !STATUSES.includes(leaf));
  if (own.length === 0) return true;

  const held = new Set(
    leavesOf(
      events.slice(0, EVENTS_SEARCHED).map(({ data }) => data),
      false,
    ),
  );
  return own.every((leaf) => held.has(leaf));
}

function leavesOf(value: unknown, isSketch: boolean): unknown[] {
  if (typeof value === "string" || typeof value === "number") return [value];
  if (typeof value !== "object" || value === null) return [];
  if (isSketch && Array.isArray(value)) return typeof value[0] === "number" ? [] : leavesOf(value[0], false);

  return Object.values(value).flatMap((part) => leavesOf(part, isSketch));
}

/** The events must be as they were stored, with their blobs. */
export function restored(sketch: Sketch, events: { data: JsonObject }[]): Json {
  if (isObject(sketch)) {
    return Object.fromEntries(Object.entries(sketch).map(([field, part]) => [field, restored(part, events)]));
  }
  if (!Array.isArray(sketch)) return sketch;

  const [first = null, field] = sketch;
  if (typeof first !== "number") return first;

  const data = events[first]?.data;
  return (typeof field === "string" ? data?.[field] : data) ?? null;
}

function drawn(value: unknown, held: Held[], depth: number): unknown {
  const isSmall = typeof value === "string" ? value.length < SHORTEST_SHARED : typeof value !== "object" || !value;
  if (isSmall) return value;

  const twin = held.find((each) => each.value === value) ?? held.find((each) => isDeepStrictEqual(each.value, value));
  if (twin) return twin.place;

  if (typeof value === "string") return value;
  if (!isObject(value) || "toJSON" in value || depth === DEEPEST) return [value];
  return Object.fromEntries(Object.entries(value).map(([field, part]) => [field, drawn(part, held, depth + 1)]));
}
