import { Problem } from "../../commands/problem.ts";
import type { Extraction, Reading } from "../../commands/reading.ts";
import { hashOf } from "../tools/builtin/writing/journal.ts";
import { MOST_BYTES, TOO_LARGE } from "./bounds/limits.ts";
import { charsetOfMediaType } from "./formats/characters.ts";
import { brokeDown, type Content, type Refusal, unreadable, unreadableForNow } from "./formats/content.ts";
import { type Format, identify } from "./formats/identify.ts";
import { parse, type Source } from "./formats/parse.ts";
import { pool } from "./threads/pool.ts";

/** Up to these sizes even the worst source holds nothing up, so it needs no thread. Some Markdown is slow to parse. */
const LIGHT_BYTES: Record<Format, number> = {
  text: 65_536,
  code: 65_536,
  csv: 65_536,
  json: 65_536,
  markdown: 4096,
  html: 0,
  pdf: 0,
  docx: 0,
};

interface Options {
  /** A Content-Type header, with its charset. */
  mediaType?: string;
  signal?: AbortSignal;
}

/** A source's passages, or the reason that it has none. It rejects only when the signal aborts. */
export async function extract(name: string, bytes: Uint8Array, options: Options = {}): Promise<Extraction> {
  const { mediaType, signal } = options;
  signal?.throwIfAborted();

  const format = identify(name, bytes, mediaType);
  if (typeof format !== "string") return format;
  if (bytes.length > MOST_BYTES) return unreadable(TOO_LARGE);

  const source: Source = { format, bytes, charset: charsetOfMediaType(mediaType) };
  const content = await contentOf(source, signal);

  return "status" in content ? content : { status: "extracted", hash: hashOf(bytes), ...content };
}

/** The same, but content that still has the `known` hash is not parsed. */
export async function extractIfChanged(
  name: string,
  bytes: Uint8Array,
  { known, ...options }: Options & { known: string | undefined },
): Promise<Reading> {
  return known !== undefined && hashOf(bytes) === known ? { status: "unchanged" } : extract(name, bytes, options);
}

/** For a `catch` on a job of the pool. */
export function asRefusal(error: unknown): Refusal {
  if (!(error instanceof Problem)) throw error;
  return error.code === "busy" ? unreadableForNow(error.message) : unreadable(error.message);
}

function contentOf(source: Source, signal: AbortSignal | undefined): Promise<Content | Refusal> {
  if (source.bytes.length <= LIGHT_BYTES[source.format]) return parse(source).catch(asBreakdown);
  return pool.run("parse", source, signal).catch(asRefusal);
}

function asBreakdown(error: unknown): Refusal {
  return unreadable(brokeDown(error));
}
