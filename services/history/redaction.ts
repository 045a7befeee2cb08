import type { Logged } from "../../events/commit.ts";
import { isObject, type Json } from "../../events/json.ts";
import { maskForField, maskText } from "../logging/sensitive.ts";
import { literalPattern } from "../text/literal-pattern.ts";
import type { History } from "./history.ts";

const GONE = "[hidden]";

/** Masks what looks like a secret or personal data, the run's subject, images, and any of the `texts`. */
export function redacted(history: History, texts: string[] = []): History {
  const hidden = [history.commits[0]?.origin?.subject ?? "", ...texts].filter(Boolean);
  const pattern = new RegExp(
    hidden.map((text) => `(?<![\\p{L}\\d])${literalPattern(text)}(?![\\p{L}\\d])`).join("|"),
    "giu",
  );
  const hide = (text: string): string => (hidden.length > 0 ? text.replace(pattern, GONE) : text);

  const commits = history.commits.map(
    (commit): Logged => ({
      ...commit,
      origin: commit.origin && { ...commit.origin, subject: undefined },
      causes: commit.causes.map(({ from, given, ...cause }) => ({
        ...cause,
        from: from && hide(maskText(from)),
        given: given === undefined ? undefined : masked(given, hide),
      })),
      events: commit.events.map((event) => ({ ...event, data: masked(event.data, hide) as typeof event.data })),
    }),
  );
  return { ...history, commits, isRedacted: true };
}

/** Only text changes, so a value keeps its shape. */
export function masked(value: Json, hide = (text: string): string => text, field = ""): Json {
  if (typeof value === "string") return maskForField(field) ?? hide(maskText(value));
  if (Array.isArray(value)) return value.map((item) => masked(item, hide));
  if (!isObject(value)) return value;

  const isImage = typeof value.type === "string" && value.type.startsWith("image/") && "data" in value;
  if (isImage) return { ...value, data: "AAAA" };

  return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, masked(part, hide, name)]));
}
