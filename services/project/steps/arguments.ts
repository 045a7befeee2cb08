// What can be known of a step's `with` before a run. It walks the schema, since parsing would run the user's code.
import { z } from "zod";
import { isOneValue } from "../../../actors/templates/template.ts";
import { suggest } from "../../../commands/suggestion.ts";
import { type Flaw, flawsOf, type Path } from "../../../commands/validation.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import { isTemplate } from "../fields.ts";

type Schema = z.core.$ZodType;

/** Whether a value is of one of these types can be told without the user's code. */
const PLAIN = ["string", "number", "boolean", "null", "enum", "literal", "object", "array", "record"];

export function argumentFlaws(value: Json, outer: Schema, path: Path = []): Flaw[] {
  const schema = innermost(outer, value);
  if (!schema || isUnknown(value)) return [];

  if (schema instanceof z.ZodUnion) return fewest(schema.options.map((option) => argumentFlaws(value, option, path)));
  if (schema instanceof z.ZodObject && isObject(value)) return fieldFlaws(value, schema, path);
  if (schema instanceof z.ZodRecord && isObject(value)) return [];
  if (schema instanceof z.ZodArray && Array.isArray(value)) {
    return value.flatMap((item, index) => argumentFlaws(item, schema.element, [...path, index]));
  }

  return PLAIN.includes(schema._zod.def.type) ? leafFlaws(value, schema as z.ZodType, path) : [];
}

/** Whether one of its own checks runs the user's code. */
export function hasCode({ _zod: { def } }: Schema): boolean {
  return def.checks?.some(({ _zod: { def } }) => def.check === "custom" || def.check === "overwrite") ?? false;
}

/** The schema that meets the value first. Undefined if a wrapper takes the value by itself. */
function innermost(schema: Schema, value: Json): Schema | undefined {
  if (schema instanceof z.ZodPipe) return innermost(schema.in, value);
  if (schema instanceof z.ZodCatch || (schema instanceof z.ZodNullable && value === null)) return undefined;

  const { def } = schema._zod;
  return "innerType" in def ? innermost(def.innerType as Schema, value) : schema;
}

/** Exactly one `{{ … }}` may give a value of any type. */
function isUnknown(value: Json): boolean {
  return typeof value === "string" && isOneValue(value);
}

function fewest(attempts: Flaw[][]): Flaw[] {
  return attempts.toSorted((a, b) => a.length - b.length)[0] ?? [];
}

/** A key that the schema would drop in silence is a flaw too. A misspelt key explains the one that is missing. */
function fieldFlaws(given: JsonObject, { shape, def: { catchall } }: z.ZodObject, path: Path): Flaw[] {
  const known = Object.keys(shape);
  const isClosed = !catchall || catchall instanceof z.ZodNever;
  const nameOf = (key: string): string => `"${[...path, key].join(".")}"`;

  const unknown = Object.keys(given)
    .filter((key) => isClosed && !Object.hasOwn(shape, key))
    .map((key) => ({ path: [...path, key], message: `unknown key ${nameOf(key)}.${suggest(key, known)}` }));

  const missing = known
    .filter((key) => !Object.hasOwn(given, key) && isRequired(shape[key]))
    .filter((key) => !unknown.some(({ message }) => message.endsWith(`"${key}"?`)))
    .map((key) => ({ path, message: `${nameOf(key)} is missing.` }));

  const misfits = Object.entries(given).flatMap(([key, value]) => {
    const schema = Object.hasOwn(shape, key) ? shape[key] : catchall;
    return schema ? argumentFlaws(value, schema, [...path, key]) : [];
  });

  return [...unknown, ...missing, ...misfits];
}

/** A preprocessor may fill in what was left out. */
function isRequired(schema: Schema): boolean {
  const first = innermost(schema, "");
  return schema._zod.optin === undefined && first !== undefined && !(first instanceof z.ZodTransform);
}

/** Of text with a template in it, all that is known is that it is text. */
function leafFlaws(value: Json, schema: z.ZodType, path: Path): Flaw[] {
  const isText = typeof value === "string" && isTemplate(value);
  const mayBeText = ["string", "enum", "literal"].includes(schema.type) || Reflect.get(schema.def, "coerce");
  if (isText && mayBeText) return [];

  const { error } = (hasCode(schema) ? schema.clone({ ...schema.def, checks: [] }) : schema).safeParse(value);
  if (!error) return [];

  return flawsOf(error, schema, value)
    .slice(0, 1)
    .map(({ message }) => ({ path, message: message.replace(/^the value/, () => `"${path.join(".")}"`) }));
}
