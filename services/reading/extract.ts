import { createHash } from "node:crypto";
import { Problem } from "../../commands/problem.ts";
import type { Extraction } from "../../commands/reading.ts";
import { withinTimeLimit } from "../tools/builtin/reading/time-limit.ts";
import { MOST_BYTES, TOO_LARGE } from "./bounds/limits.ts";
import { charsetOfMediaType } from "./formats/characters.ts";
import { type Content, type Refusal, unreadable, unreadableForNow } from "./formats/content.ts";
import { type Format, identify } from "./formats/identify.ts";
import { parse, type Source } from "./formats/parse.ts";
import { pool } from "./threads/pool.ts";

const HEAVY: Format[] = ["html", "pdf", "docx"];
/** Any other source of up to this size is parsed sooner than a thread could start. */
const SMALL_BYTES = 64 * 1024;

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
  const content = (await parseIfLight(source)) ?? (await pool.run("parse", source, signal).catch(asRefusal));

  return "status" in content ? content : { status: "extracted", hash: hashOf(bytes), ...content };
}

export function hashOf(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** For a `catch` on a job of the pool. */
export function asRefusal(error: unknown): Refusal {
  if (!(error instanceof Problem)) throw error;
  return error.code === "busy" ? unreadableForNow(error.message) : unreadable(error.message);
}

/** Undefined if it needs a thread. Even a little Markdown can be slow, so that is given up after a second. */
async function parseIfLight(source: Source): Promise<Content | Refusal | undefined> {
  if (HEAVY.includes(source.format) || source.bytes.length > SMALL_BYTES) return undefined;

  const guard = source.format === "markdown" ? briefly : undefined;
  const content = await parse(source, guard).catch(() => undefined);
  return content && "status" in content && content.status === "failed" ? undefined : content;
}

function briefly<Result>(parsing: () => Result): Result {
  return withinTimeLimit("Markdown", parsing);
}
