import { isObject, type JsonObject } from "../../events/json.ts";

/** The object that a text spells in JSON, if it spells one. */
export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
