// The variables that a prompt declares, and the values that an agent gives them.
import { z } from "zod";
import { suggest } from "../../commands/suggestion.ts";
import type { Flaw } from "../../commands/validation.ts";
import { asText, isObject, Json, type JsonObject } from "../../events/json.ts";

const TYPES = ["string", "number", "integer", "boolean", "list", "object"] as const;
type Type = (typeof TYPES)[number];

/** What Troupe tells every prompt. */
export type Facts = { agent: string; environment: string | null; failure_rate: number; recent_runs: number };

export const FACTS: readonly string[] = [
  "agent",
  "environment",
  "failure_rate",
  "recent_runs",
] satisfies (keyof Facts)[];

/** Liquid gives these a meaning of its own. */
const KEYWORDS = ["block", "forloop", "true", "false", "nil", "null", "empty", "blank"];

const Declaration = z.strictObject({
  type: z.enum(TYPES, `must be one of ${TYPES.join(", ")}`).optional(),
  description: z.string().optional(),
  default: Json.optional(),
  required: z.boolean().optional(),
  enum: z.array(Json).min(1).optional(),
});
type Declaration = z.output<typeof Declaration>;

/** A type may stand by itself. */
export const Declarations = z.record(
  z.string().regex(/^[A-Za-z][\w-]*$/, "must start with a letter, and hold only letters, digits, _ and -"),
  z.preprocess((value) => (typeof value === "string" ? { type: value } : (value ?? {})), Declaration),
);
export type Declarations = z.output<typeof Declarations>;

type Variable = Declaration & { type: Type };
export type Variables = ReadonlyMap<string, Variable>;

/** Each type's name in a message, and its reading of a value: undefined if the value is of another type. */
const READERS: Record<Type, [noun: string, read: (value: Json) => Json | undefined]> = {
  string: ["text, in quotes if need be", (value) => (typeof value === "string" ? value : undefined)],
  number: ["a number", numberIn],
  integer: ["a whole number", (value) => (Number.isInteger(numberIn(value)) ? numberIn(value) : undefined)],
  boolean: ["true or false", booleanIn],
  list: ["a list, such as [a, b]", (value) => (Array.isArray(value) ? value : undefined)],
  object: ["a mapping, such as { a: 1 }", (value) => (isObject(value) ? value : undefined)],
};

/** A declaration that repeats an inherited one changes only the keys that it gives. */
export function declare(own: Declarations, inherited: Variables): Variables {
  const variables = new Map(inherited);

  for (const [name, declaration] of Object.entries(own)) {
    const earlier = inherited.get(name);
    const merged = { ...earlier, ...(declaration.required && { default: undefined }), ...declaration };
    variables.set(name, { ...merged, type: merged.type ?? typeOf(merged.default ?? merged.enum?.[0]) });
  }
  return variables;
}

export function declarationFlaw(own: Declarations, inherited: Variables): Flaw | undefined {
  for (const [name, variable] of declare(own, inherited)) {
    const message = Object.hasOwn(own, name) && unsound(name, variable, inherited.get(name));
    if (message) return { path: ["variables", name], message };
  }
}

function unsound(name: string, variable: Variable, earlier: Variable | undefined): string | undefined {
  const [noun, read] = READERS[variable.type];

  if (FACTS.includes(name) || KEYWORDS.includes(name)) return `"${name}" is built in. Choose another name.`;
  if (earlier && earlier.type !== variable.type)
    return `"${name}" is inherited, and must keep its type, ${earlier.type}.`;
  if (variable.enum?.some((choice) => read(choice) === undefined)) return `each choice of "${name}" must be ${noun}.`;
  return misfit(`the default of "${name}"`, variable, variable.default ?? null);
}

/** A value that is left empty counts as not given. */
export function valuesFlaw(variables: Variables, given: JsonObject, prompt: string): Flaw | undefined {
  for (const [name, value] of Object.entries(given)) {
    const variable = variables.get(name);
    const message = variable
      ? misfit(`"${name}"`, variable, value)
      : `the prompt "${prompt}" declares no variable "${name}".${suggest(name, variables.keys())}`;
    if (message) return { path: ["variables", name], message };
  }

  const missing = unfilled(variables, given);
  if (missing === undefined) return undefined;
  return { path: ["prompt"], message: `the prompt "${prompt}" needs "${missing}". Give it under "variables".` };
}

/** The first variable that must have a value, and has none. */
export function unfilled(variables: Variables, given: JsonObject): string | undefined {
  const values = valuesOf(variables, given);
  return [...variables].find(([name, { required = true }]) => required && values[name] === null)?.[0];
}

export function valuesOf(variables: Variables, given: JsonObject): JsonObject {
  const entries = [...variables].map(([name, variable]) => {
    const value = (Object.hasOwn(given, name) ? given[name] : null) ?? variable.default ?? null;
    return [name, READERS[variable.type][1](value) ?? null];
  });
  return Object.fromEntries(entries);
}

function misfit(subject: string, { type, enum: choices }: Variable, value: Json): string | undefined {
  if (value === null) return undefined;

  const [noun, read] = READERS[type];
  const typed = read(value);
  if (typed === undefined) return `${subject} must be ${noun}.`;

  const allowed = choices?.map((choice) => asText(read(choice) ?? choice));
  if (!allowed || allowed.includes(asText(typed))) return undefined;
  return `${subject} cannot be "${asText(typed)}".${suggest(asText(typed), allowed)}`;
}

function typeOf(example: Json | undefined): Type {
  if (typeof example === "number") return "number";
  if (typeof example === "boolean") return "boolean";
  if (Array.isArray(example)) return "list";
  return isObject(example) ? "object" : "string";
}

function numberIn(value: Json): number | undefined {
  const number = typeof value === "string" && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : undefined;
}

function booleanIn(value: Json): boolean | undefined {
  if (/^(true|yes)$/i.test(asText(value))) return true;
  return /^(false|no)$/i.test(asText(value)) ? false : undefined;
}
