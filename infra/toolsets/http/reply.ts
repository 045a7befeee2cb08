// What a reply comes to: a value, or an error.

import { STATUS_CODES } from "node:http";
import { isTooDeep } from "../../../commands/nesting.ts";
import { Problem } from "../../../commands/problem.ts";
import type { Json } from "../../../events/json.ts";
import { NoAnswer } from "../port.ts";
import type { Reply } from "./exchange.ts";

const LONGEST_PIECE = 2000;
/** A proxy gave up on the service, which may be at work still. The last two are Cloudflare's. */
const FROM_PROXY = [502, 504, 520, 524];
const PASSING = [408, 429, 503];
/** In valid JSON: a string or a number. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Throws unless the status is one of success. */
export function checkStatus(reply: Reply): void {
  const { url, status, headers } = reply;
  if (status >= 200 && status < 300) return;

  const message = [
    `${url.host} answered ${`${status} ${STATUS_CODES[status] ?? ""}`.trim()}.`,
    status < 400 && headers.location && 'The redirect was not followed. If the API has moved, change its "url".',
    headers["retry-after"] && `Retry after: ${headers["retry-after"].slice(0, 40)}.`,
    pieceOf(textOf(reply) ?? ""),
  ]
    .filter(Boolean)
    .join(" ");

  if (FROM_PROXY.includes(status)) throw new NoAnswer(message);
  throw PASSING.includes(status) ? new Problem("unavailable", message) : new Error(message);
}

/** The start of a peer's words. It ends between tokens, because half of a secret would not be known and hidden. */
export function pieceOf(text: string): string {
  if (text.length <= LONGEST_PIECE) return text.trim();

  const start = text.slice(0, LONGEST_PIECE).replace(/[\w+/=.~%\\-]+$/, "");
  return `${start.toWellFormed()} [cut]`.trim();
}

/** Undefined if it is binary. */
export function textOf({ bytes, headers }: Reply): string | undefined {
  const text = decoderOf(/charset="?([\w-]+)/i.exec(headers["content-type"] ?? "")?.[1]).decode(bytes);
  return text.includes("\0") ? undefined : text;
}

function decoderOf(charset: string | undefined): InstanceType<typeof TextDecoder> {
  try {
    return new TextDecoder(charset);
  } catch {
    return new TextDecoder();
  }
}

/** Undefined unless it is JSON of a sane depth. An integer that a number would round, such as an id, becomes text. */
export function jsonOf(text: string): Json | undefined {
  try {
    const value = JSON.parse(text) as Json;
    if (isTooDeep(value)) return undefined;

    const quoted = text.replace(TOKEN, exact);
    return quoted.length === text.length ? value : (JSON.parse(quoted) as Json);
  } catch {
    return undefined;
  }
}

function exact(token: string): string {
  return /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}
