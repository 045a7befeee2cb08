// Fields that several of the user's files share, in the forms that people write them.
import { z } from "zod";
import { Duration } from "../../events/duration.ts";
import { isObject } from "../../events/json.ts";

/** A number, also when it was saved in quotes. */
export function numeric<Schema extends z.ZodType<number>>(schema: Schema): z.ZodType<number, number | string> {
  const unquoted = (value: unknown): unknown =>
    typeof value === "string" && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return z.preprocess(unquoted, schema) as z.ZodType<number, number | string>;
}

/** Yes or no, also when it was saved in quotes or as a word. */
export const Flag = z.preprocess(
  (value) => (typeof value === "string" && /^(true|yes|false|no)$/i.test(value) ? /^[ty]/i.test(value) : value),
  z.boolean("must be true or false"),
) as z.ZodType<boolean, boolean>;

/** A mapping that may be shortened to the value of one of its keys. A union would hide a misspelt key. */
export function orInFull<Schema extends z.ZodObject, Key extends keyof z.input<Schema> & string>(
  key: Key,
  schema: Schema,
): z.ZodType<z.output<Schema>, z.input<Schema> | z.input<Schema>[Key]> {
  return z.preprocess((value) => (isObject(value) ? value : { [key]: value }), schema) as never;
}

/** A list of names. One name may stand by itself, and a key left empty is an empty list. */
export const Names = z.preprocess(
  (value) => [value ?? []].flat().map((item) => (typeof item === "number" ? String(item) : item)),
  z.array(z.string()),
) as z.ZodType<string[], string | string[]>;

/** An amount, also when it was written with its sign. */
export const Dollars = z.preprocess(
  (value) => (typeof value === "string" ? value.replace(/^\$/, "") : value),
  numeric(z.number().min(0).max(1_000_000)),
) as z.ZodType<number, number | string>;

export const AgentLimits = z.strictObject({
  turns: numeric(z.int().min(1).max(100_000)).optional(),
  time: Duration.optional(),
  tokens: numeric(z.int().min(1)).optional(),
  cost: Dollars.optional(),
  repeats: numeric(z.int().min(1).max(100_000)).optional(),
  depth: numeric(z.int().min(0).max(10)).optional(),
  width: numeric(z.int().min(1).max(100)).optional(),
});

/** Models may also be listed in one piece of text, with commas. */
export function modelsIn(list: string | readonly string[] | undefined): string[] {
  return [list ?? []]
    .flat()
    .flatMap((item) => item.split(","))
    .map((model) => model.trim())
    .filter(Boolean);
}
