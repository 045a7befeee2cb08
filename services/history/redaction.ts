import type { Logged } from "../../events/commit.ts";
import type { Fork } from "../../events/fork.ts";
import { isObject, type Json } from "../../events/json.ts";
import { maskForField, maskText } from "../logging/sensitive.ts";
import { literalPattern } from "../text/literal-pattern.ts";
import type { History } from "./history.ts";

/** Times in milliseconds have 13 digits, and one in ten would pass for a card's number. */
const LEAST_CARD = 1e13;

const GONE = "[hidden]";

/** Masks what looks like a secret or personal data, the run's subject, images, and any of the `texts`. */
export function redacted(history: History, texts: string[] = []): History {
  const hidden = [history.commits[0]?.origin?.subject ?? "", ...texts].filter((text) => text.trim());
  const pattern = new RegExp(
    hidden
      .map((text) => `(?<![\\p{L}\\d])${text.trim().split(/\s+/).map(literalPattern).join("\\s+")}(?![\\p{L}\\d])`)
      .join("|"),
    "giu",
  );
  const hide = (text: string): string => (hidden.length > 0 ? text.replace(pattern, GONE) : text);

  const commits = history.commits.map(
    (commit): Logged => ({
      ...commit,
      origin: commit.origin && {
        ...commit.origin,
        subject: undefined,
        fork: masked(commit.origin.fork as unknown as Json, hide) as unknown as Fork | undefined,
      },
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

/** A value keeps its shape. A key that is one word is taken for the name of a field. */
export function masked(value: Json, hide = (text: string): string => text, field = ""): Json {
  if (typeof value === "string") return maskForField(field) ?? hide(maskText(value));
  if (typeof value === "number") return value >= LEAST_CARD && maskText(String(value)) !== String(value) ? 0 : value;
  if (Array.isArray(value)) return value.map((item) => masked(item, hide));
  if (!isObject(value)) return value;

  const isImage = typeof value.type === "string" && value.type.startsWith("image/") && "data" in value;
  if (isImage) return { ...value, data: "AAAA" };

  const fields = Object.entries(value).map(([name, part], index) => {
    const shown = /^\w*$/.test(name) ? name : hide(maskText(name));
    return [shown === name ? name : `${shown} ${index + 1}`, masked(part, hide, name)];
  });
  return Object.fromEntries(fields);
}

/** Whether a text could be what a redacted one was. */
export function couldBe(redactedText: string, text: string): boolean {
  const [first = "", ...rest] = redactedText.split(GONE);
  const last = rest.pop();
  if (last === undefined || !text.startsWith(first)) return false;

  let end = first.length;
  for (const part of rest) {
    const start = text.indexOf(part, end + 1);
    if (start < 0) return false;
    end = start + part.length;
  }
  return text.endsWith(last) && text.length - last.length > end;
}
