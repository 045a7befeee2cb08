// Each run keeps the definitions that it started with, and thousands of runs mostly keep the same ones.
import { hash } from "node:crypto";
import type { z } from "zod";
import type { JsonObject } from "../../events/json.ts";
import { sharesDefinition } from "../../events/sharing.ts";
import { BoundedMap } from "./bounded-map.ts";

const MOST_SHARED = 1000;

/** By the schema that gave them, since two may read the same JSON differently. */
const held = new WeakMap<object, BoundedMap<string, WeakRef<JsonObject>>>();

/** Swaps the `definition` in freshly parsed data for an equal one that is in memory already. */
export function shareDefinition(data: JsonObject, schema: z.ZodType): void {
  if (!sharesDefinition(schema)) return;

  const definition = data.definition as JsonObject;
  const known = held.get(schema) ?? new BoundedMap(MOST_SHARED);
  const name = hash("sha256", JSON.stringify(definition), "base64");
  const twin = known.get(name)?.deref();

  if (twin) data.definition = twin;
  else held.set(schema, known.set(name, new WeakRef(definition)));
}
