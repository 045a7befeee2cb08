// Forms, spreadsheets and templates save numbers in quotes. Only a schema can tell whether "9" is meant as one.

import type { z } from "zod";
import type { Path } from "../../../commands/validation.ts";
import { isObject } from "../../../events/json.ts";
import { type Issue, likeliestBranch } from "./findings.ts";

export const NUMBER = /^-?(\d+(\.\d+)?|\.\d+)$/;
export const YES_OR_NO = /^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO)$/;

/** The number, or the yes or no, that a text spells. */
export function spelledBy(value: unknown): number | boolean | undefined {
  if (typeof value !== "string") return undefined;
  if (YES_OR_NO.test(value)) return /^[ty]/i.test(value);

  return NUMBER.test(value) && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER ? Number(value) : undefined;
}

export function holdsQuoted(value: unknown): boolean {
  return typeof value === "object" && value !== null
    ? Object.values(value).some(holdsQuoted)
    : spelledBy(value) !== undefined;
}

/** Takes the quotes off wherever the schema refuses the text and wants what it spells. Nothing else is changed. */
export function unquoted<Value>(value: Value, schema: z.ZodType): Value {
  return holdsQuoted(value) ? (mended(value, schema.safeParse(value).error?.issues ?? []) as Value) : value;
}

/** The paths of the issues start at the value. */
function mended(value: unknown, issues: Issue[]): unknown {
  const own = issues.filter(({ path }) => path.length === 0);
  const spelled = spelledBy(value);
  if (spelled !== undefined) return own.some((issue) => wants(issue, spelled)) ? spelled : value;

  const byKey = new Map<string, Issue[]>();
  for (const { path, ...issue } of [...issues, ...own.flatMap(likeliestBranch)]) {
    if (path.length === 0) continue;

    const ofKey = byKey.get(String(path[0])) ?? [];
    ofKey.push({ ...issue, path: path.slice(1) } as Issue);
    byKey.set(String(path[0]), ofKey);
  }
  if (byKey.size === 0) return value;

  const part = (item: unknown, key: Path[number]): unknown => mended(item, byKey.get(String(key)) ?? []);
  if (Array.isArray(value)) return value.map(part);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, part(item, key)]));
}

function wants(issue: Issue, spelled: number | boolean): boolean {
  if (issue.code === "invalid_union") {
    return issue.errors.flat().some((inner) => inner.path.length === 0 && wants(inner, spelled));
  }
  if (issue.code === "invalid_value") return issue.values.includes(spelled);
  return issue.code === "invalid_type" && issue.expected === typeof spelled;
}
