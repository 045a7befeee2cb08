import { isObject, type Json, type JsonObject } from "../../events/json.ts";

/** Their schemas apply to the same value, and not to a part of it. */
const COMBINERS = ["allOf", "anyOf", "oneOf"];

/** A reference that leads back to itself without going into the value. Checking anything by it would never end. */
export function circleIn(schema: JsonObject): string | undefined {
  const targets = new Map<string, Json>([["#", schema], ...named(schema, "$defs"), ...named(schema, "definitions")]);
  const entered = new Set<string>();
  const sound = new Set<string>();

  function follow(reference: string): string | undefined {
    if (sound.has(reference)) return undefined;
    if (entered.has(reference)) return reference;
    entered.add(reference);

    for (const next of referencesOf(targets.get(reference))) {
      const circle = follow(next);
      if (circle) return circle;
    }
    sound.add(reference);
  }

  for (const reference of targets.keys()) {
    const circle = follow(reference);
    if (circle) return circle;
  }
}

function named(schema: JsonObject, keyword: string): [string, Json][] {
  const definitions = schema[keyword];
  return Object.entries(isObject(definitions) ? definitions : {}).map(([name, part]) => [`#/${keyword}/${name}`, part]);
}

function referencesOf(schema: Json | undefined): string[] {
  if (!isObject(schema)) return [];

  const combined = COMBINERS.flatMap((keyword) => schema[keyword] ?? []).flatMap(referencesOf);
  return typeof schema.$ref === "string" ? [schema.$ref, ...combined] : combined;
}
