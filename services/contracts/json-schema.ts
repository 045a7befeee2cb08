import { z } from "zod";
import type { JsonObject } from "../../events/json.ts";

export type Node = z.core.JSONSchema.BaseSchema;

/** May change the JSON Schema of any one part, in place. */
export type Adjust = (node: Node, source: z.core.$ZodType) => void;

/**
 * AsyncAPI builds on draft 7. It describes what goes into the zod schema, for events too: they are
 * published as they were given, before any default or transform.
 */
export function jsonSchemaOf(schema: z.ZodType, adjust?: Adjust, target = "draft-7"): JsonObject {
  return z.toJSONSchema(schema, {
    target,
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema, zodSchema }) {
      makePlain(jsonSchema);
      adjust?.(jsonSchema, zodSchema);
    },
  }) as JsonObject;
}

/** A subscriber that was built today must accept the fields that are added tomorrow. */
export function allowNewFields(node: Node): void {
  if (node.additionalProperties === false) delete node.additionalProperties;
}

export function replaceWith(node: Node, replacement: Node): void {
  for (const key of Object.keys(node)) delete node[key];
  Object.assign(node, replacement);
}

function makePlain(node: Node): void {
  if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
  if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;

  // The patterns of ids must compile in Python too, which knows no Unicode properties.
  if (node.pattern) node.pattern = node.pattern.replace("[^\\p{Cc}\\p{Cs}]", "[^\\x00-\\x1f\\x7f-\\x9f]");
}
