// A commit records what its actor was given, so that a decision can be made again. Most of that is in its events.
import { isDeepStrictEqual } from "node:util";
import type { Sketch } from "../../events/commit.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { type Scrub, scrubbedJson } from "./plain.ts";

/** What an actor chose not to keep is not kept for it, beyond this many characters. */
const LONGEST = 2048;
const SHORTEST_SHARED = 16;
const DEEPEST = 3;
const EVENTS_SEARCHED = 8;
const STATUSES: unknown[] = ["done", "failed", "unknown"];

type Place = [event: number, field?: string];
type Events = { data?: object }[];

/** Undefined if too much of the value is in none of the events. */
export function sketchOf(given: unknown, events: Events, scrub: Scrub): Sketch | undefined {
  try {
    const text = scrubbedJson(drawn(given ?? null, events.slice(0, EVENTS_SEARCHED), 0), scrub);
    return text.length <= LONGEST ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether every text and number in it is in the events too. An actor may have left a password out on purpose. */
export function addsNothing(sketch: Sketch, events: Events): boolean {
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

function drawn(value: unknown, events: Events, depth: number): unknown {
  const isSmall = typeof value === "string" ? value.length < SHORTEST_SHARED : typeof value !== "object" || !value;
  if (isSmall) return value;

  const place = placeOf(value, events, Object.is) ?? placeOf(value, events, isAlike);
  if (place) return place;

  if (typeof value === "string") return value;
  if (!isObject(value) || "toJSON" in value || depth === DEEPEST) return [value];

  const sketch: Record<string, unknown> = { ...value };
  for (const field of Object.keys(sketch)) sketch[field] = drawn(sketch[field], events, depth + 1);
  return sketch;
}

function placeOf(value: unknown, events: Events, isSame: (a: unknown, b: unknown) => boolean): Place | undefined {
  for (let index = 0; index < events.length; index++) {
    const data = (events[index]?.data ?? {}) as Record<string, unknown>;
    if (isSame(data, value)) return [index];

    const field = Object.keys(data).find((name) => isSame(data[name], value));
    if (field !== undefined) return [index, field];
  }
}

/** Most things differ in their very first field, which is far quicker to see. */
function isAlike(held: unknown, value: unknown): boolean {
  if (typeof held !== "object" || held === null || typeof value !== "object") return false;

  const [first] = Object.keys(held);
  return (first === undefined || first in (value as object)) && isDeepStrictEqual(held, value);
}
