// What many events hold is written once, and referred to.
import { z } from "zod";
import { AgentDefinition, DebateDefinition, PlanRules, ToolDefinition } from "../../events/definitions.ts";
import { Envelope } from "../../events/envelope.ts";
import { Failure } from "../../events/failure.ts";
import type { JsonObject } from "../../events/json.ts";
import { Opinion, Plan } from "../../events/plan.ts";
import { Policy } from "../../events/run.ts";
import { allowNewFields, jsonSchemaOf, replaceWith } from "./json-schema.ts";

const omitted = z
  .array(z.string())
  .optional()
  .describe("The fields of `data` that were left out, to make it fit in a message. The log has them.");

const DEFINITIONS: Record<string, z.ZodType> = {
  Envelope: Envelope.extend({ omitted }),
  AgentDefinition,
  DebateDefinition,
  Failure,
  Opinion,
  Plan,
  PlanRules,
  Policy,
  ToolDefinition,
};

const NAMES = new Map<z.core.$ZodType, string>(Object.entries(DEFINITIONS).map(([name, schema]) => [schema, name]));

export function definitionSchemas(): Map<string, JsonObject> {
  return new Map(Object.entries(DEFINITIONS).map(([name, schema]) => [name, publishedSchema(name, schema)]));
}

/** It holds from any file but the AsyncAPI document, since all the others are one folder deep. */
export function referenceTo(name: string): { $ref: string } {
  return { $ref: `../definitions/${name}.json` };
}

/** The schema of something that Troupe publishes. */
export function publishedSchema(title: string, schema: z.ZodType): JsonObject {
  const converted = jsonSchemaOf(schema, (node, source) => {
    const name = source === schema ? undefined : NAMES.get(source);
    if (name) replaceWith(node, referenceTo(name));
    else allowNewFields(node);
  });

  return { title, ...converted };
}
