import { z } from "zod";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };

/** Commands and events pass through JSON before any schema sees them, so there is no need to walk them again. */
export const Json = z.unknown() as z.ZodType<Json, Json>;
export const JsonObject: z.ZodType<JsonObject, JsonObject> = z.record(z.string(), Json);

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Text stays as it is; any other value is shown as JSON. */
export function asText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** JSON with sorted keys: equal values give equal text. */
export function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isObject(value) || typeof value.toJSON === "function") return JSON.stringify(value) ?? "null";

  let fields = "";
  for (const key of Object.keys(value).sort()) {
    if (value[key] !== undefined) fields += `${fields && ","}${JSON.stringify(key)}:${canonical(value[key])}`;
  }
  return `{${fields}}`;
}

/** The same value with each leaf mapped. Its objects and arrays are new. */
export function mapLeaves(value: Json, map: (leaf: Json) => Json): Json {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, map));
  if (!isObject(value)) return map(value);

  // A spread makes even `__proto__` a field of the copy's own, which is then safe to assign.
  const copy = { ...value };
  for (const key of Object.keys(copy)) copy[key] = mapLeaves(copy[key] as Json, map);
  return copy;
}

/** Whether any text in a value passes a test. */
export function hasText(value: Json, test: (text: string) => boolean): boolean {
  if (typeof value === "string") return test(value);
  if (Array.isArray(value)) return value.some((item) => hasText(item, test));
  return isObject(value) && Object.keys(value).some((key) => test(key) || hasText(value[key] as Json, test));
}
