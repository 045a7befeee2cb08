// JSON Schema passes over a keyword that it does not know, or whose number is in quotes, and then checks less than was meant.
import { didYouMean } from "../../../commands/suggestion.ts";
import type { Flaw, Path } from "../../../commands/validation.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import { spelledBy } from "./quoted.ts";

const words = (text: string): string[] => text.trim().split(/\s+/);

const OF_NUMBERS = words(`
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems
  minContains maxContains minProperties maxProperties`);
const OF_FLAGS = words("uniqueItems additionalProperties nullable readOnly writeOnly deprecated");
const OF_SCHEMAS = words(`
  items prefixItems additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties
  propertyNames allOf anyOf oneOf not if then else contentSchema`);
const OF_NAMED_SCHEMAS = words("properties patternProperties dependentSchemas $defs definitions");
const OTHERS = words("type enum const required dependentRequired dependencies pattern $ref");
/** They check nothing, and several are also common names of fields. */
const NOTES = words(`
  format default title description example examples contentEncoding contentMediaType id $id $schema $anchor $comment`);

const CHECKS = [...OF_NUMBERS, ...OF_FLAGS, ...OF_SCHEMAS, ...OF_NAMED_SCHEMAS, ...OTHERS];
const KEYWORDS = [...CHECKS, ...NOTES];

/** Keywords of the user's own are allowed, so only those that are near a real one count. */
export function keywordFlaws(schema: JsonObject | undefined, path: Path): Flaw[] {
  const keys = Object.keys(schema ?? {});
  const flaws: Flaw[] = [];

  rewritten(schema ?? {}, path, (part, place) => {
    for (const key of Object.keys(part).filter((each) => !KEYWORDS.includes(each))) {
      const advice = didYouMean(key, KEYWORDS);
      if (advice) flaws.push({ path: [...place, key], message: `JSON Schema has no keyword "${key}".${advice}` });
    }
    return part;
  });

  const field = keys.find((key) => !KEYWORDS.includes(key));
  if (flaws.length > 0 || field === undefined || keys.some((key) => CHECKS.includes(key))) return flaws;

  const remedy = `Write: { type: object, properties: { ${field}: { type: string } } }`;
  return [{ path, message: `"${path.join(".")}" is a JSON Schema, and this would check nothing. ${remedy}` }];
}

export function withKeywordsUnquoted(schema: JsonObject): JsonObject {
  return rewritten(schema, [], (part) => {
    const entries = Object.entries(part).map(([key, value]) => {
      const spelled = spelledBy(value);
      return [key, spelled !== undefined && typeUnder(key, part) === typeof spelled ? spelled : value];
    });
    return Object.fromEntries(entries);
  }) as JsonObject;
}

function typeUnder(keyword: string, { type }: JsonObject): Json | undefined {
  if (OF_NUMBERS.includes(keyword)) return "number";
  if (OF_FLAGS.includes(keyword)) return "boolean";
  if (keyword === "default") return type === "integer" ? "number" : type;
}

/** Applies `change` to a schema, and to each one within it. */
function rewritten(schema: Json, path: Path, change: (part: JsonObject, path: Path) => JsonObject): Json {
  if (Array.isArray(schema)) return schema.map((item, index) => rewritten(item, [...path, index], change));
  if (!isObject(schema)) return schema;

  const entries = Object.entries(change(schema, path)).map(([key, value]) => {
    if (OF_SCHEMAS.includes(key)) return [key, rewritten(value, [...path, key], change)];
    if (!OF_NAMED_SCHEMAS.includes(key) || !isObject(value)) return [key, value];

    const named = Object.entries(value).map(([name, part]) => [name, rewritten(part, [...path, key, name], change)]);
    return [key, Object.fromEntries(named)];
  });
  return Object.fromEntries(entries);
}
