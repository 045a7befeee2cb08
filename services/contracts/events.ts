import { z } from "zod";
import type { Actor } from "../../actors/define.ts";
import { actorEvents } from "../../events/actor.ts";
import type { JsonObject } from "../../events/json.ts";
import { lookUp, type Versioned } from "../../events/schemas.ts";
import { publishedSchema, referenceTo } from "./definitions.ts";

/** The schema of each event type's data. Where kinds of actor give one type different shapes, it is any of them. */
export function eventsOf(actors: readonly Actor[]): Map<string, z.ZodType> {
  const shapes = new Map<string, Set<z.ZodType>>();

  for (const events of [...actors.map((actor) => actor.events), actorEvents]) {
    for (const type of Object.keys(events)) {
      const { schema } = lookUp(events, type) as Versioned;
      shapes.set(type, (shapes.get(type) ?? new Set<z.ZodType>()).add(schema));
    }
  }

  return new Map([...shapes].map(([type, set]) => [type, anyOf([...set])]));
}

/** The whole envelope, as it is published. */
export function eventSchema(type: string, data: z.ZodType): JsonObject {
  // Converted in place, so that the references of a recursive schema start from the file's root.
  const { properties, definitions, title, $schema } = publishedSchema(type, z.object({ data }));
  const { description, ...shape } = (properties as { data: JsonObject }).data;
  const { always, whenWhole } = split(shape);

  return {
    $schema,
    title,
    description,
    type: "object",
    allOf: [referenceTo("Envelope")],
    properties: { type: { const: type }, data: always },
    ...(whenWhole && { if: { required: ["omitted"] }, else: { properties: { data: whenWhole } } }),
    definitions,
  } as JsonObject;
}

/** An event with `omitted` may lack any field. The fields stay outside the condition, where code generators look. */
function split(shape: JsonObject): { always: JsonObject; whenWhole?: JsonObject } {
  if (shape.type !== "object") return { always: { type: "object" }, whenWhole: shape };

  const { required, ...always } = shape;
  return required ? { always, whenWhole: { required } } : { always };
}

function anyOf(schemas: z.ZodType[]): z.ZodType {
  return schemas.length === 1 ? (schemas[0] as z.ZodType) : z.union(schemas);
}
