import { canonical, isObject, type Json } from "../../events/json.ts";
import { couldBe } from "../history/redaction.ts";

/** The place where two values first differ, and what each has there. Absent where it has nothing. */
export interface Difference {
  field: string;
  recorded?: Json;
  today?: Json;
}

/** With `isRedacted`, what is hidden in the recorded value may stand for anything. */
export function firstDifference(
  recorded: unknown,
  today: unknown,
  isRedacted = false,
  field = "",
): Difference | undefined {
  if (recorded === today) return undefined;

  const areLists = Array.isArray(recorded) && Array.isArray(today);
  if (!areLists && !(isObject(recorded) && isObject(today))) {
    const isHidden =
      isRedacted && typeof recorded === "string" && typeof today === "string" && couldBe(recorded, today);
    if (isHidden || canonical(recorded) === canonical(today)) return undefined;
    return { field, recorded: recorded as Json, today: today as Json };
  }

  const [was, is] = [recorded, today] as Record<string, unknown>[];
  for (const key of new Set([...Object.keys(was ?? {}), ...Object.keys(is ?? {})])) {
    const inner = areLists ? `${field}[${key}]` : field ? `${field}.${key}` : key;
    const found = firstDifference(was?.[key], is?.[key], isRedacted, inner);
    if (found) return found;
  }
}
