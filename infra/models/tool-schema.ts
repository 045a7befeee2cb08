import { canonical, isObject, type Json, type JsonObject } from "../../events/json.ts";
import { referredTo } from "./schema-reference.ts";

export type ToolSchema = JsonObject & { type: "object" };

/**
 * Providers want a plain object at the root of a tool's schema. A reference there is followed, and
 * alternatives become one object that admits them all. Arguments are checked against the original.
 */
export function toolSchema(root: JsonObject): ToolSchema {
  const { $schema: _, anyOf, oneOf, allOf, ...schema } = followed(root, root);
  const musts = [schema, ...branches(allOf, root)];
  const mays = [...branches(anyOf, root), ...branches(oneOf, root)];

  const always = musts.flatMap(requiredBy);
  const shared = mays.flatMap(requiredBy).filter((key) => mays.every((may) => requiredBy(may).includes(key)));
  const required = [...new Set([...always, ...shared])];

  return {
    ...schema,
    type: "object",
    properties: joinProperties([...musts, ...mays]),
    ...(required.length > 0 && { required }),
  };
}

function followed({ $ref, ...schema }: JsonObject, root: JsonObject): JsonObject {
  return { ...referredTo($ref, root), ...schema };
}

function branches(list: Json | undefined, root: JsonObject): JsonObject[] {
  return Array.isArray(list) ? list.filter(isObject).map((branch) => followed(branch, root)) : [];
}

function requiredBy({ required }: JsonObject): Json[] {
  return Array.isArray(required) ? required : [];
}

function joinProperties(schemas: JsonObject[]): JsonObject {
  const joined = new Map<string, Json>();

  for (const { properties } of schemas) {
    for (const [key, schema] of Object.entries(isObject(properties) ? properties : {})) {
      const other = joined.get(key) ?? schema;
      joined.set(key, canonical(other) === canonical(schema) ? schema : { anyOf: [other, schema] });
    }
  }

  return Object.fromEntries(joined);
}
