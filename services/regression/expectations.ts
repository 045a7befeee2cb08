// What a recorded run, or a rerun of it, must come to. They are written in NAME.expect.yaml, beside NAME.jsonl.
import { z } from "zod";
import { schemaFlaw, uncheckable } from "../../actors/schemas/validator.ts";
import { asText, canonical, isObject, Json, JsonObject } from "../../events/json.ts";
import { Ending } from "../../events/run.ts";
import type { Outline } from "../history/outline.ts";
import { Dollars, Names, numeric, orInFull, sparse } from "../project/fields.ts";

const LONGEST_QUOTED = 200;

const Output = z.strictObject({
  equals: Json.optional(),
  contains: Names.optional(),
  lacks: Names.optional(),
  matches: z.string().refine(isPattern, "must be a regular expression").optional(),
  schema: JsonObject.refine((schema) => !uncheckable("schema", schema), "must be a JSON Schema").optional(),
});

/** Without `times`, at least once. */
const Calls = z.strictObject({ times: numeric(z.int().min(0)).optional(), with: JsonObject.optional() });

export const Expectations = sparse(
  z.strictObject({
    status: z.enum([...Ending.shape.status.options, "unfinished"]).optional(),
    output: sparse(Output).optional(),
    tools: z.record(z.string(), orInFull("times", Calls)).optional(),
    /** At most. */
    cost: Dollars.optional(),
  }),
);
export type Expectations = z.output<typeof Expectations>;

/** One sentence for each that does not hold. */
export function unmet({ status, output, tools = {}, cost }: Expectations, run: Outline): string[] {
  const cause = run.error === null ? "." : `: ${run.error}`;

  return [
    status !== undefined && status !== run.status && `It should have ended ${status}, and is ${run.status}${cause}`,
    ...(output ? unmetByOutput(output, run.output) : []),
    ...Object.entries(tools).map(([tool, calls]) => unmetByCalls(tool, calls, run)),
    cost !== undefined && unmetByCost(cost, run.cost),
  ].filter((sentence) => typeof sentence === "string");
}

function unmetByOutput(wanted: z.output<typeof Output>, output: Json): string[] {
  const { equals, contains = [], lacks = [], matches, schema } = wanted;
  const text = asText(output);
  const has = (words: string): boolean => folded(text).includes(folded(words));
  const flaw = schema && schemaFlaw(schema, output);

  const faults = [
    equals !== undefined && canonical(equals) !== canonical(output) && `should be ${JSON.stringify(equals)}`,
    ...contains.map((words) => !has(words) && `should contain ${JSON.stringify(words)}`),
    ...lacks.map((words) => has(words) && `should not contain ${JSON.stringify(words)}`),
    matches !== undefined && !new RegExp(matches).test(text) && `should match /${matches}/`,
    flaw && `does not fit its schema (${flaw})`,
  ].filter(Boolean);

  const quoted = text.length > LONGEST_QUOTED ? `${text.slice(0, LONGEST_QUOTED).toWellFormed()}…` : text;
  return faults.length > 0 ? [`The output ${faults.join(", and ")}. It is: ${quoted}`] : [];
}

function unmetByCalls(
  tool: string,
  { times, with: fields }: z.output<typeof Calls>,
  { calls }: Outline,
): string | false {
  const fits = (input: Json): boolean =>
    Object.entries(fields ?? {}).every(
      ([name, value]) => isObject(input) && canonical(input[name]) === canonical(value),
    );

  const count = calls.filter((call) => call.tool === tool && fits(call.input)).length;
  if (times === undefined ? count > 0 : count === times) return false;

  const what = fields ? `${tool} with ${JSON.stringify(fields)}` : tool;
  return `Calls of ${what}: there should be ${times ?? "at least 1"}, and there ${count === 1 ? "is" : "are"} ${count}.`;
}

function unmetByCost(most: number, cost: number | null): string | false {
  if (cost === null) return `It should cost at most $${most}, and its model's price is unknown.`;
  return cost > most && `It should cost at most $${most}, and cost $${cost.toFixed(4)}.`;
}

function folded(text: string): string {
  return text.normalize().toLowerCase();
}

function isPattern(source: string): boolean {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}
