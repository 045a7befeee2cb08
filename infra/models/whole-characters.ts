import { isObject, type Json, type JsonObject } from "../../events/json.ts";

/** Services refuse the half of a character that cutting a long text can leave. */
export function wholeObject(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key.toWellFormed(), wholeValue(value)]));
}

function wholeValue(value: Json): Json {
  if (typeof value === "string") return value.toWellFormed();
  if (Array.isArray(value)) return value.map(wholeValue);
  return isObject(value) ? wholeObject(value) : value;
}
