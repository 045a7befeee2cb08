import type { MemoryScope } from "../../../commands/memory.ts";
import { Problem } from "../../../commands/problem.ts";
import type { Memory } from "../../../events/memory.ts";
import type { MemoryHandle } from "../../memory/handle.ts";
import { openTroupe } from "../../system/troupe.ts";
import { clip } from "../../text/clip.ts";
import { localTime } from "../../text/figures.ts";
import { userName } from "../process.ts";
import { read } from "../read-only.ts";
import { EXIT, print, printJson, say } from "../terminal/output.ts";

const LISTED = 100;
const LONGEST_TOPIC = 60;

interface Options extends Pick<MemoryScope, "subject" | "agent" | "kind"> {
  json?: boolean;
  meta?: Record<string, string>;
  limit?: number;
}

export async function add(words: string[], options: Options): Promise<number> {
  const id = await change(options, (memory) => memory.add(words.join(" "), { metadata: options.meta }));

  if (options.json) printJson({ id });
  else print(id);
  return EXIT.done;
}

export function recall(words: string[], options: Options): Promise<number> {
  const { kind, meta: metadata, limit } = options;
  const onWarning = (warning: string): void => say(`warning: ${warning}`);

  return show(options, (memory) => memory.recall(words.join(" "), { kind, metadata, limit, onWarning }));
}

export function list(options: Options): Promise<number> {
  const { kind, meta: metadata, limit = LISTED } = options;
  return show(options, (memory) => memory.list({ kind, metadata, limit }));
}

export function lessons({ remove: ids, ...options }: Options & { remove?: string[] }): Promise<number> {
  return ids ? remove(ids, { ...options, kind: "lesson" }) : list({ ...options, kind: "lesson" });
}

export async function remove(ids: string[], options: Options): Promise<number> {
  const removed = await change(options, (memory) => memory.remove(ids, { kind: options.kind }));
  const absent = ids.filter((id) => !removed.includes(id));
  if (absent.length === 0) return reportRemoved(removed.length, options);

  const advice = options.subject === undefined ? " One that has a subject needs --subject." : "";
  throw new Problem(
    "not_found",
    `There is no ${options.kind ?? "entry"} ${absent.join(" or ")}.${removed.length > 0 ? " The rest were removed." : ""}${advice}`,
  );
}

export async function clear(options: Options & { yes?: boolean }): Promise<number> {
  const { subject, agent, kind, meta: metadata, yes } = options;
  if ((subject ?? agent ?? kind ?? metadata ?? yes) === undefined) {
    throw new Problem(
      "invalid",
      "That would clear all that runs with no subject remember, lessons too. Add --yes to do so.",
    );
  }

  return reportRemoved(await change(options, (memory) => memory.clear({ kind, metadata })), options);
}

async function change<Result>(
  { subject, agent }: Options,
  act: (memory: MemoryHandle) => Promise<Result>,
): Promise<Result> {
  const troupe = await openTroupe({ sender: userName(), skipsDefinitions: true });

  try {
    return await act(troupe.memory({ subject, agent }));
  } finally {
    await troupe.close();
  }
}

async function show(
  { json, subject, agent }: Options,
  find: (memory: MemoryHandle) => Promise<Memory[]>,
): Promise<number> {
  const memories = await read((troupe) => find(troupe.memory({ subject, agent })));

  if (json) printJson(memories);
  else if (memories.length > 0) print(memories.map(entryText).join("\n\n"));
  else say(`There is none${subject === undefined ? ". What belongs to a subject needs --subject" : ""}.`);
  return EXIT.done;
}

function entryText({ id, at, kind, agent, run, about, text }: Memory): string {
  const facts = [id, localTime(at).slice(0, 16), kind, agent, run && `run ${run}`, about && clip(about, LONGEST_TOPIC)];
  return `${facts.filter(Boolean).join("  ")}\n${text.replace(/^(?=.)/gm, "    ")}`;
}

function reportRemoved(removed: number, { json }: Options): number {
  if (json) printJson({ removed });
  else print(`${removed} removed.`);
  return EXIT.done;
}
