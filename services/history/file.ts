// A history as JSON Lines: a heading, then each large value before the first commit that holds it, and an end.

import { z } from "zod";
import { isTooDeep, nestedPast } from "../../commands/nesting.ts";
import { Problem } from "../../commands/problem.ts";
import { explain, tryParse } from "../../commands/validation.ts";
import { addresseeOf, escapeName, parentOf, pathOf } from "../../events/address.ts";
import { type Logged, type StoredEvent, versionBefore } from "../../events/commit.ts";
import { CallRule, Recast } from "../../events/fork.ts";
import { isObject, Json, JsonObject } from "../../events/json.ts";
import { RUN_KINDS } from "../../events/run.ts";
import { blobName, deflated } from "../kernel/codec.ts";
import type { History } from "./history.ts";

const FORMAT = 1;
const MOST_CHARACTERS = 1024 ** 3;
/** Ten nested workflows may each wrap a value in the hundred levels that a file may have. */
const MOST_LEVELS = 1500;

const Heading = z.object({ troupe: z.int(), run: z.string().min(1).max(200), isRedacted: z.boolean().optional() });
const BlobLine = z.object({ blob: z.string(), value: Json });
const EndLine = z.object({ commits: z.int() });

const Time = z.int().min(0).max(8e15);
const Name = z.string().optional();

// The views take a commit on trust, so one field of the wrong type would stop them for every run.
const Origin = z.looseObject({
  subject: Name,
  parent: z.looseObject({ kind: z.string(), key: z.string(), opened: z.int() }).optional(),
  fork: z
    .looseObject({ of: z.string(), at: z.int(), madeAt: Time, calls: CallRule, recast: Recast.optional() })
    .optional(),
});
const Cause = z.looseObject({ command: Name, id: Name, from: Name, effect: Name, events: z.int().min(0) });

const CommitLine = z.object({
  commit: z.looseObject({
    id: z.string().min(1).max(100),
    path: z
      .string()
      .max(100_000, { abort: true })
      .regex(/^(\/[^/\0]+)*$/),
    version: z.int(),
    kind: z.enum([...RUN_KINDS, "budget"]),
    at: Time,
    origin: Origin.optional(),
    copyOf: Name,
    causes: z.array(Cause),
    events: z.array(
      z.object({
        type: z.string(),
        v: z.int().optional(),
        data: JsonObject,
        blobs: z.record(z.string(), z.string()).optional(),
      }),
    ),
    changes: z.array(z.array(z.string()).min(2)),
  }),
});

export function* linesOf({ top, commits, isRedacted }: History): Generator<string> {
  const written = new Set<string>();
  yield JSON.stringify({ troupe: FORMAT, run: addresseeOf(top), isRedacted });

  for (const { owner: _, ...whole } of commits) {
    const { commit, blobs } = deflated(whole);

    for (const [name, text] of blobs) {
      if (!written.has(name)) yield `{"blob":${JSON.stringify(name)},"value":${text}}`;
      written.add(name);
    }
    yield JSON.stringify({ commit: { path: pathOf(commit.stream), ...commit, stream: undefined } });
  }
  yield JSON.stringify({ commits: commits.length });
}

/** It rejects with a `Problem` that names the line, unless the whole file is sound. */
export async function historyIn(name: string, lines: AsyncIterable<string> | Iterable<string>): Promise<History> {
  const reader = new Reader();
  let [number, characters] = [0, 0];

  const flawed = (flaw: string): Problem => new Problem("invalid", `${name}:${Math.max(1, number)}: ${flaw}`);

  for await (const line of lines) {
    number++;
    characters += line.length;
    if (characters > MOST_CHARACTERS) throw flawed("an export may be at most 1 GiB.");

    const flaw = line.trim() === "" ? undefined : reader.take(line.trim());
    if (flaw) throw flawed(flaw);
  }

  if (!reader.history) throw flawed("it is empty.");
  if (!reader.hasEnded) throw flawed("the export is cut off after this line. Export the run again.");
  return reader.history;
}

/** Each method gives what is wrong with a line, if anything is. */
class Reader {
  readonly #blobs = new Map<string, Json>();
  readonly #versions = new Map<string, number>();
  history: History | undefined;
  hasEnded = false;

  take(text: string): string | undefined {
    const line = jsonIn(text);
    const { history } = this;

    if (!history) return this.#begin(line);
    if (this.hasEnded) return "there is more after the end of the export. A file holds one run.";
    if (!isObject(line)) return "this line is cut off, or is not JSON. Export the run again.";
    if (isTooDeep(line, MOST_LEVELS)) return `this line is ${nestedPast(MOST_LEVELS)}.`;

    if ("blob" in line) return within(BlobLine, line, ({ blob, value }) => this.#keep(blob, value));
    if ("commit" in line) return within(CommitLine, line, ({ commit }) => this.#add(history, commit));
    return within(EndLine, line, ({ commits }) => this.#end(history, commits));
  }

  #begin(line: unknown): string | undefined {
    const { data: heading } = Heading.safeParse(line);
    if (!heading) return 'this is not a run that "troupe export" wrote.';
    if (heading.troupe > FORMAT) return `a newer Troupe wrote it (format ${heading.troupe}). Upgrade to read it.`;

    this.history = { top: escapeName(heading.run), commits: [], isRedacted: heading.isRedacted };
  }

  #keep(name: string, value: Json): string | undefined {
    if (blobName(JSON.stringify(value ?? null)) !== name) return "this value has been changed since it was exported.";
    this.#blobs.set(name, value);
  }

  #add({ top, commits }: History, { path, ...line }: z.infer<typeof CommitLine>["commit"]): string | undefined {
    const stream = top + path;
    const position = String(commits.length + 1).padStart(12, "0");
    const commit = { ...line, stream, position } as unknown as Logged;
    const parent = parentOf(stream);

    const follows = versionBefore(commit) === (this.#versions.get(stream) ?? 0);
    if (!follows || (parent && !this.#versions.has(parent))) return "a commit is missing before this one.";

    const caused = commit.causes.reduce((sum, { events }) => sum + events, 0);
    if (caused !== commit.events.length) return "this commit's causes do not match its events.";

    const names = commit.events.flatMap(({ blobs = {} }) => Object.values(blobs));
    if (names.some((name) => !this.#blobs.has(name))) return "a value that this commit holds is missing.";

    this.#versions.set(stream, commit.version);
    commits.push({ ...commit, events: commit.events.map((event) => this.#inflated(event)) });
  }

  #inflated({ blobs = {}, ...event }: StoredEvent): StoredEvent {
    const fields = Object.entries(blobs).map(([field, name]) => [field, this.#blobs.get(name)]);
    return { ...event, data: { ...event.data, ...Object.fromEntries(fields) } };
  }

  #end({ commits }: History, count: number): string | undefined {
    if (count === 0 || count !== commits.length) return `it should have ${count} commits, and has ${commits.length}.`;
    this.hasEnded = true;
  }
}

function within<Line>(
  schema: z.ZodType<Line>,
  line: Json,
  take: (line: Line) => string | undefined,
): string | undefined {
  const checked = tryParse(schema, line);
  return checked.success
    ? take(checked.data)
    : `this is not a line of an export: ${explain(checked.error, schema, line)}`;
}

function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
