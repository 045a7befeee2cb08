// Fields that several of the user's files share, in the forms that people write them.

import { z } from "zod";
import { Duration } from "../../events/duration.ts";
import { isObject, type JsonObject } from "../../events/json.ts";
import { NUMBER, spelledBy, YES_OR_NO } from "./syntax/quoted.ts";

/** What a field takes that its zod schema does not show. The JSON Schemas for editors are widened by it. */
export interface Forms {
  also?: JsonObject[];
  /** The key whose value may stand for the whole mapping. */
  short?: string;
  /** Keys of the mapping may be left empty, except these. */
  filled?: string[];
}

/** A schema that first turns the other forms of a value into its own. */
export function lenient<Output, Input>(
  schema: z.ZodType<Output>,
  read: (value: unknown) => unknown,
  forms: Forms,
): z.ZodType<Output, Input> {
  return z.preprocess(read, schema).meta({ ...forms }) as z.ZodType<Output, Input>;
}

/** A number, also when it was saved in quotes. */
export function numeric(schema: z.ZodType<number>): z.ZodType<number, number | string> {
  const read = (value: unknown): unknown => (typeof spelledBy(value) === "number" ? spelledBy(value) : value);
  return lenient(schema, read, { also: [{ type: "string", pattern: NUMBER.source }] });
}

/** Yes or no, also when it was saved in quotes or as a word. */
export const Flag: z.ZodType<boolean, boolean> = lenient(
  z.boolean("must be true or false"),
  (value) => (typeof spelledBy(value) === "boolean" ? spelledBy(value) : value),
  { also: [{ type: "string", pattern: YES_OR_NO.source }] },
);

/** A mapping in which a key left empty counts as left out. `filled` are guards, which must not vanish so. */
export function sparse<Schema extends z.ZodObject>(
  schema: Schema,
  filled: string[] = [],
): z.ZodType<z.output<Schema>, z.input<Schema>> {
  const isLeftOut = ([key, value]: [string, unknown]): boolean =>
    value === null &&
    Object.hasOwn(schema.shape, key) &&
    !filled.includes(key) &&
    !z.safeParse(schema.shape[key], null).success;

  const read = (value: unknown): unknown =>
    isObject(value) && Object.values(value).includes(null)
      ? Object.fromEntries(Object.entries(value).filter((entry) => !isLeftOut(entry)))
      : value;

  return lenient(schema, read, { filled }) as never;
}

/** A mapping that may be shortened to the value of one of its keys. A union would hide a misspelt key. */
export function orInFull<Schema extends z.ZodObject, Key extends keyof z.input<Schema> & string>(
  key: Key,
  schema: Schema,
): z.ZodType<z.output<Schema>, z.input<Schema> | z.input<Schema>[Key]> {
  return lenient(sparse(schema, [key]), (value) => (isObject(value) ? value : { [key]: value }), { short: key });
}

const NAME: JsonObject = { anyOf: [{ type: "string" }, { type: "number" }] };

/** A list of names. One name may stand by itself, and a key left empty is an empty list. */
export const Names: z.ZodType<string[], string | string[]> = lenient(
  z.array(z.string()),
  (value) => [value ?? []].flat().map((item) => (typeof item === "number" ? String(item) : item)),
  { also: [NAME, { type: "array", items: NAME }, { type: "null" }] },
);

/** An amount, also when it was written with its sign. */
export const Dollars: z.ZodType<number, number | string> = lenient(
  numeric(z.number().min(0).max(1_000_000)),
  (value) => (typeof value === "string" ? value.replace(/^\$/, "") : value),
  { also: [{ type: "string", pattern: NUMBER.source.replace("^", "^\\$?") }] },
);

export const AgentLimits = z.strictObject({
  turns: numeric(z.int().min(1).max(100_000)).optional().describe("Replies for each agent."),
  time: Duration.optional().describe("For each agent, such as 30s, 10m or 1h30m."),
  tokens: numeric(z.int().min(1)).optional().describe("Read and written, for each agent."),
  cost: Dollars.optional().describe("Dollars, for a run and all its children."),
  repeats: numeric(z.int().min(1).max(100_000))
    .optional()
    .describe("Turns of repeated calls after which an agent is stuck."),
  depth: numeric(z.int().min(0).max(10)).optional().describe("How deep agents may hand work on."),
  width: numeric(z.int().min(1).max(100)).optional().describe("How many sub-agents may work at once."),
});

export function isTemplate(text: string): boolean {
  return text.includes("{{") || text.includes("{%");
}

/** Models may also be listed in one piece of text, with commas. */
export function modelsIn(list: string | readonly string[] | undefined): string[] {
  return [list ?? []]
    .flat()
    .flatMap((item) => item.split(","))
    .map((model) => model.trim())
    .filter(Boolean);
}
