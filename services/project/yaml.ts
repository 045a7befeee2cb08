import {
  CORE_SCHEMA,
  EVENT_ID,
  type Event,
  getScalarValue,
  loadAll,
  mergeTag,
  parseEvents,
  YAMLException,
} from "js-yaml";
import type { z } from "zod";
import { nestedPast } from "../../commands/nesting.ts";
import { Problem } from "../../commands/problem.ts";
import type { Flaw, Path } from "../../commands/validation.ts";
import { type Outline, problemOf, readFields } from "./flaws.ts";
import type { Source } from "./source.ts";

/** Aliases of aliases can make a few lines stand for billions of values. */
const MOST_VALUES = 2_000_000;
const MOST_CHARACTERS = 32 * 1024 * 1024;
const MOST_DEPTH = 100;
const TOO_DEEP = `it is ${nestedPast(MOST_DEPTH)}.`;
const TOO_MUCH = "with its aliases written out, it is over the limit of 2 million values or 32 MiB of text.";
/** YAML reads this as a mapping whose key is a mapping, and does not say where. */
const UNQUOTED_TEMPLATE = /^[^"'#]*[:[,-]\s*\{\{/;
const SCHEMA = CORE_SCHEMA.withTags(mergeTag);
/** By default only 10,000 keys may be merged, which a few thousand steps with shared defaults would pass. */
const OPTIONS = { schema: SCHEMA, maxDepth: MOST_DEPTH, maxTotalMergeKeys: MOST_VALUES };

/** Reads a YAML or JSON file against a schema. An empty file is an empty mapping. */
export function parseYaml<Schema extends z.ZodType>(source: Source, schema: Schema): z.output<Schema> {
  return outlineOf(source, schema).fields;
}

export function outlineOf<Schema extends z.ZodType>(source: Source, schema: Schema): Outline<z.output<Schema>> {
  const blame = (flaws: Flaw[]): Problem => problemIn(source, flaws);
  return { fields: readFields(schema, documentOf(source) ?? {}, blame), blame };
}

/** A problem that names the file and the line of each flaw, in the file's order. */
export function problemIn({ name, text }: Source, flaws: Flaw | Flaw[]): Problem {
  // Only a file with a flaw pays for this second parse.
  const events = parseEvents(text, {});
  const lineOf = (path: Path): number => text.slice(0, offsetOf(text, events, path)).split("\n").length;

  return problemOf([flaws].flat(), (told) =>
    told
      .map(({ path, message }) => ({ line: lineOf(path), message }))
      .sort((a, b) => a.line - b.line)
      .map(({ line, message }) => `${name}:${line}: ${message}`),
  );
}

function documentOf({ name, text }: Source): unknown {
  try {
    const documents = loadAll(text, OPTIONS).filter((document) => document !== null);
    if (documents.length > 1) throw new Problem("invalid", `${name}: it holds several YAML documents. Keep one.`);

    const excess = excessOf(documents[0]);
    if (excess) throw new Problem("invalid", `${name}: ${excess}`);

    return documents[0];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;

    const place = `${name}:${(error.mark?.line ?? 0) + 1}`;
    if (error.reason.includes("maxDepth")) throw new Problem("invalid", `${place}: ${TOO_DEEP}`);
    if (error.reason.includes("maxTotalMergeKeys")) throw new Problem("invalid", `${place}: ${TOO_MUCH}`);

    const unquoted = text.split("\n").findIndex((line) => UNQUOTED_TEMPLATE.test(line));
    if (unquoted >= 0 && error.reason.includes("complex keys")) {
      throw new Problem("invalid", `${name}:${unquoted + 1}: put quotes round a value that starts with {{.`);
    }

    const remedy = "Check the indentation, and put quotes round text that holds a colon or starts with {{, * or !.";
    throw new Problem("invalid", `${place}: not valid YAML: ${error.reason}. ${remedy}`);
  }
}

/** Which limit a document passes once its aliases are followed, if any. */
function excessOf(document: unknown): string | undefined {
  let [values, characters] = [0, 0];

  function visit(value: unknown, depth: number): string | undefined {
    if (typeof value === "string") characters += value.length;
    if (++values > MOST_VALUES || characters > MOST_CHARACTERS) return TOO_MUCH;
    if (typeof value !== "object" || value === null) return undefined;
    if (depth === MOST_DEPTH) return TOO_DEEP;

    if (!Array.isArray(value)) for (const key of Object.keys(value)) characters += key.length;
    for (const part of Object.values(value)) {
      const excess = visit(part, depth + 1);
      if (excess) return excess;
    }
  }
  return visit(document, 0);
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
