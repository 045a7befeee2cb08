// Which line of a YAML text a part of its value was written on.
import { EVENT_ID, type Event, getScalarValue, parseEvents } from "js-yaml";
import type { Path } from "../../../commands/validation.ts";

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

/** It parses the text again, so only a file with a flaw should ask. */
export function lineFinder(text: string): (path: Path) => number {
  const events = parseEvents(text, {});
  return (path) => lineAt(text, offsetOf(text, events, path));
}

/** Where the deepest part of a path that exists begins. */
function offsetOf(text: string, events: Event[], path: Path): number {
  let node = 1;
  let offset = 0;

  for (const key of path) {
    const children = childrenOf(events, node);
    const isMapping = events[node]?.type === EVENT_ID.MAPPING;

    const place = children.findIndex((child, index) => {
      const event = events[child];
      if (!isMapping) return index === key;
      return index % 2 === 0 && event?.type === EVENT_ID.SCALAR && getScalarValue(text, event) === String(key);
    });
    if (place < 0) break;

    offset = Math.max(offset, startOf(events[children[place] ?? 0]));
    node = children[isMapping ? place + 1 : place] ?? 0;
  }

  return offset;
}

/** The indexes of the events that begin a collection's items. A mapping's keys and values alternate. */
function childrenOf(events: Event[], node: number): number[] {
  const opens = (event: Event | undefined): boolean =>
    event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE;
  const children: number[] = [];

  for (let index = node + 1, depth = opens(events[node]) ? 1 : 0; depth > 0; index++) {
    const closes = events[index]?.type === EVENT_ID.POP;
    if (depth === 1 && !closes) children.push(index);
    depth += Number(opens(events[index])) - Number(closes);
  }

  return children;
}

function startOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  return event && "start" in event ? event.start : 0;
}
