import { isTooDeep } from "../../commands/nesting.ts";
import { isObject, type JsonObject } from "../../events/json.ts";

/** The object that a text spells in JSON, if it spells one that is not too deep to keep. */
export function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isObject(value) && !isTooDeep(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
