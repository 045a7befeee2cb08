// Fields that several of the user's files share, in the forms that people write them.
import { z } from "zod";
import { Duration } from "../../events/duration.ts";

/** A number, also when it was saved in quotes. */
export function numeric<Schema extends z.ZodType<number>>(schema: Schema): z.ZodType<number, number | string> {
  const unquoted = (value: unknown): unknown =>
    typeof value === "string" && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
  return z.preprocess(unquoted, schema) as z.ZodType<number, number | string>;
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
});

/** Models may also be listed in one piece of text, with commas. */
export function modelsIn(list: string | readonly string[] | undefined): string[] {
  return [list ?? []]
    .flat()
    .flatMap((item) => item.split(","))
    .map((model) => model.trim())
    .filter(Boolean);
}
