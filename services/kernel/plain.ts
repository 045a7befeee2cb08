// Data as the log will hold it: JSON, with no known secret in it.
import { isObject, type Json, type JsonObject } from "../../events/json.ts";

export type Scrub = (text: string) => string;

interface Copy {
  plain: JsonObject;
  /** The length of its JSON. */
  characters: number;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const ESCAPED = /["\\\0-\x1f\ud800-\udfff]/;

/** What would be read back from the data's scrubbed JSON. */
export function plainCopyOf(data: unknown, scrub: Scrub): Copy {
  const flat = isObject(data) && flatCopyOf(data, scrub);
  if (flat) return flat;

  const text = scrubbedJson(data, scrub);
  return { plain: JSON.parse(text), characters: text.length };
}

/** Secrets are rare, so values are visited one by one only if the text as a whole holds one. */
export function scrubbedJson(data: unknown, scrub: Scrub): string {
  const text = JSON.stringify(data);
  if (scrub(text) === text) return text;

  return JSON.stringify(data, (_key, value: unknown) => {
    if (typeof value === "string") return scrub(value);
    return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [scrub(key), item])) : value;
  });
}

/** Most events are a few texts and whole numbers, which need no trip through JSON. */
function flatCopyOf(data: Record<string, unknown>, scrub: Scrub): Copy | undefined {
  if (Object.getPrototypeOf(data) !== Object.prototype) return undefined;

  const plain: JsonObject = {};
  let characters = 1;

  for (const field in data) {
    const value = data[field];
    if (value === undefined) continue;
    if (field === "__proto__" || !isBare(field, scrub) || !isBare(value, scrub)) return undefined;

    plain[field] = typeof value === "string" ? detached(value) : value;
    characters += field.length + 4 + (typeof value === "string" ? value.length + 2 : String(value).length);
  }

  return { plain, characters: Math.max(2, characters) };
}

/** Whether JSON writes it as it is. */
function isBare(value: unknown, scrub: Scrub): value is Json {
  if (typeof value === "string") return !ESCAPED.test(value) && scrub(value) === value;
  return value === null || typeof value === "boolean" || (Number.isFinite(value) && !Object.is(value, -0));
}

/** A slice keeps the whole of its source in memory, which may be a page of many megabytes. */
function detached(text: string): string {
  return text.length < 13 ? text : ` ${text}`.slice(1);
}
