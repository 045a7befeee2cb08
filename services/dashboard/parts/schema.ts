// The fields that a JSON Schema asks for, as far as a form can offer them.
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";

export interface SchemaField {
  name: string;
  /** A JSON Schema type, or empty if it has several. */
  type: string;
  isRequired: boolean;
  description: string | undefined;
  choices: Json[] | undefined;
  fallback: Json | undefined;
}

export function fieldsOf(schema: JsonObject | undefined): SchemaField[] | undefined {
  if (!isObject(schema?.properties)) return undefined;
  const required = Array.isArray(schema.required) ? schema.required : [];

  return Object.entries(schema.properties).map(([name, given]) => {
    const field: JsonObject = isObject(given) ? { ...withoutNull(given), ...given } : {};

    return {
      name,
      type: typeof field.type === "string" ? field.type : "",
      isRequired: required.includes(name) && field.default === undefined,
      description: typeof field.description === "string" ? field.description : undefined,
      choices: Array.isArray(field.enum) ? field.enum : field.type === "boolean" ? [true, false] : undefined,
      fallback: field.default,
    };
  });
}

function withoutNull({ anyOf }: JsonObject): JsonObject {
  const [only, ...others] = Array.isArray(anyOf) ? anyOf.filter(isObject).filter(({ type }) => type !== "null") : [];
  return only && others.length === 0 ? only : {};
}
