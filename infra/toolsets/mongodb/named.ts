// A named query is one of the tools, with arguments in which `{ $param: NAME }` stands for a value.
import { Problem } from "../../../commands/problem.ts";
import { suggest } from "../../../commands/suggestion.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import type { NamedQuery } from "../database/config.ts";
import { namedMember } from "../database/members.ts";
import type { Member } from "../port.ts";
import { TYPE_KEYS } from "./extended-json.ts";

/** Inside a pipeline, what stands under these is not an expression. */
const LITERAL_UNDER = [
  ...TYPE_KEYS,
  ...["$match", "$limit", "$skip", "$sample", "$sort", "$literal", "$search", "$searchMeta", "$vectorSearch"],
];

type Lookup = (param: string) => Json;

export function namedOperation(name: string, query: NamedQuery, tools: Member[]): Member {
  const { does, params = {}, writes } = query;
  const wrong = (flaw: string): Problem => new Problem("invalid", `its query "${name}" ${flaw}`);

  const tool = typeof does === "string" ? undefined : tools.find((each) => each.name === does.tool);
  if (typeof does === "string" || !tool)
    throw wrong('has "sql", which MongoDB does not take. Give it "find" or the like');
  if (!tool.readOnly && !writes) throw wrong(`has "${tool.name}", so it needs "writes: true"`);

  const keys = Object.keys(tool.input.properties as JsonObject);
  const stray = Object.keys(does.input).find((key) => !keys.includes(key));
  if (stray) throw wrong(`has "${stray}", which "${tool.name}" does not take.${suggest(stray, keys)}`);

  filled(does.input, (param) => {
    if (Object.hasOwn(params, param)) return null;
    throw wrong(`uses "${param}", which is not in its "params".${suggest(param, Object.keys(params))}`);
  });

  return namedMember(name, query, (values, context) =>
    tool.run(
      filled(does.input, (param) => values.get(param) ?? null),
      context,
    ),
  );
}

function filled(input: JsonObject, lookup: Lookup): JsonObject {
  const isExpression = (key: string, value: Json): boolean =>
    key === "pipeline" || key === "projection" || (key === "update" && Array.isArray(value));

  return mapEntries(input, (key, value) => fill(value, isExpression(key, value), lookup));
}

/** A parameter is never an object, so it is no operator. But in an expression, "$name" would read a field. */
function fill(json: Json, isExpression: boolean, lookup: Lookup): Json {
  if (Array.isArray(json)) return json.map((item) => fill(item, isExpression, lookup));
  if (!isObject(json)) return json;

  if ("$param" in json) {
    if (Object.keys(json).length > 1) throw new Problem("invalid", 'a "$param" must be the only key of its mapping');

    const value = lookup(String(json.$param));
    return isExpression ? { $literal: value } : value;
  }

  return mapEntries(json, (key, value) =>
    fill(value, key === "$expr" || (isExpression && !LITERAL_UNDER.includes(key)), lookup),
  );
}

function mapEntries(object: JsonObject, map: (key: string, value: Json) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(key, value)]));
}
