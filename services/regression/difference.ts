import { canonical, isObject, type Json } from "../../events/json.ts";

/** The place where two values first differ, and what each has there. Absent where it has nothing. */
export interface Difference {
  field: string;
  recorded?: Json;
  today?: Json;
}

export function firstDifference(recorded: unknown, today: unknown, field = ""): Difference | undefined {
  if (recorded === today) return undefined;

  const areLists = Array.isArray(recorded) && Array.isArray(today);
  if (!areLists && !(isObject(recorded) && isObject(today))) {
    if (canonical(recorded) === canonical(today)) return undefined;
    return { field, recorded: recorded as Json, today: today as Json };
  }

  const [was, is] = [recorded, today] as Record<string, unknown>[];
  for (const key of new Set([...Object.keys(was ?? {}), ...Object.keys(is ?? {})])) {
    const found = firstDifference(
      was?.[key],
      is?.[key],
      areLists ? `${field}[${key}]` : field ? `${field}.${key}` : key,
    );
    if (found) return found;
  }
}
