import { z } from "zod";
import { isObject } from "../events/json.ts";
import { isOverflow } from "./nesting.ts";
import { Problem } from "./problem.ts";
import { didYouMean, suggest } from "./suggestion.ts";

export type Path = readonly PropertyKey[];
type Parsed<Schema> = z.ZodSafeParseResult<z.output<Schema>>;

/** Something wrong at one place in a value. */
export interface Flaw {
  path: Path;
  message: string;
}

const MOST_EXPLAINED = 5;
/** Finding a flaw costs many times as much as passing a part, so only a value of few parts is searched for all. */
const MOST_SEARCHED = 10_000;
/** What zod's own `validate` passes, which tells only whether a value fits. */
const TO_FIRST_FLAW: z.core.ParseContextInternal<z.core.$ZodIssue> = { abortEarly: true };

/** `safeParse` for a value from outside, which may have millions of flaws. */
export function tryParse<Schema extends z.ZodType>(schema: Schema, value: unknown): Parsed<Schema> {
  try {
    const first = schema.safeParse(value, TO_FIRST_FLAW);
    return first.success || isLarge(value) ? first : schema.safeParse(value);
  } catch (error) {
    // Zod hands an item's flaws on as the arguments of one call.
    if (!isOverflow(error) || !isLarge(value)) throw error;
    return z.never("too many flaws to list").safeParse(value);
  }
}

/** Zod's findings in plain words. Unknown keys come first: a misspelt key explains a missing one. */
export function flawsOf({ issues }: z.ZodError, schema: z.ZodType, value: unknown, most = Infinity): Flaw[] {
  const unknown = issues
    .flatMap((issue) =>
      issue.code === "unrecognized_keys" ? issue.keys.slice(0, most).map((key) => ({ key, path: issue.path })) : [],
    )
    .slice(0, most)
    .map(({ key, path }) => unknownKey(schema, path, key));

  const others = issues
    .filter(({ code }) => code !== "unrecognized_keys")
    .slice(0, most - unknown.length)
    .map((issue) => ({ path: issue.path, message: describe(issue, value) }));

  return [...unknown, ...others];
}

export function explain(error: z.ZodError, schema: z.ZodType, value: unknown): string {
  return flawsOf(error, schema, value, MOST_EXPLAINED)
    .map((flaw) => flaw.message)
    .join(" ");
}

/** The value as the schema reads it. Otherwise a `Problem`, which starts with the subject. */
export function parsed<Schema extends z.ZodType>(schema: Schema, value: unknown, subject: string): z.output<Schema> {
  const checked = tryParse(schema, value);
  if (!checked.success) throw new Problem("invalid", `${subject}: ${explain(checked.error, schema, value)}`);
  return checked.data;
}

function isLarge(value: unknown): boolean {
  const parts = [value];

  for (const part of parts) {
    const inner = Array.isArray(part) ? part : z.core.util.isPlainObject(part) ? Object.values(part) : [];
    if (parts.length + inner.length > MOST_SEARCHED) return true;
    parts.push(...inner);
  }
  return false;
}

function unknownKey(schema: z.ZodType, path: Path, key: string): Flaw {
  const where = path.length > 0 ? ` in "${path.join(".")}"` : "";
  return { path: [...path, key], message: `unknown key "${key}"${where}.${suggest(key, keysAt(schema, path))}` };
}

function describe(issue: z.core.$ZodIssue, root: unknown): string {
  const subject = issue.path.length > 0 ? `"${issue.path.join(".")}"` : "the value";
  if (issue.code !== "custom" && issue.path.length > 0 && valueAt(root, issue.path) === undefined) {
    return `${subject} is missing.`;
  }

  const finding = (issue.code === "invalid_key" && issue.issues[0]?.message) || issue.message;
  const reason = finding.replace(/^(Invalid \w+|Too \w+): /, "").replace(/\.$/, "");
  return (reason.startsWith("must") ? `${subject} ${reason}.` : `${subject}: ${reason}.`) + nearestChoice(issue, root);
}

function nearestChoice(issue: z.core.$ZodIssue, root: unknown): string {
  const given = valueAt(root, issue.path);
  if (issue.code !== "invalid_value" || issue.values.length < 2 || typeof given !== "string") return "";

  return didYouMean(given, issue.values.map(String)) ?? "";
}

function valueAt(root: unknown, path: Path): unknown {
  return path.reduce<unknown>(
    (value, key) => (isObject(value) || Array.isArray(value) ? Reflect.get(value, key) : undefined),
    root,
  );
}

function keysAt(schema: z.core.$ZodType | undefined, path: Path): string[] {
  const [key, ...rest] = path;

  if (schema instanceof z.ZodObject) {
    return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[String(key)], rest);
  }
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodPipe) return [...keysAt(schema.in, path), ...keysAt(schema.out, path)];
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return keysAt(schema.unwrap(), path);
  return [];
}
