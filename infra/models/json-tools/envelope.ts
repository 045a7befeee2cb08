import type { Json, JsonObject } from "../../../events/json.ts";
import { reduceSchema } from "../output-schema.ts";
import type { Prompt } from "../prompt.ts";

const TYPES = ["object", "array", "string", "number", "boolean"];

/**
 * The schema of `{ calls, answer }`, which wraps each reply of a model that has no tool calls. An input or
 * output that cannot be reduced is held only to its type, so that it costs the others nothing.
 */
export function envelopeSchema(tools: Prompt["tools"], output: JsonObject | undefined): JsonObject {
  const calls = tools.map(({ name, input }) =>
    record({ tool: { type: "string", enum: [name] }, input: reduced(input) ?? anyValueOf("object") }),
  );

  return record({
    calls: { type: "array", items: { anyOf: calls } },
    answer: { anyOf: [...answers(output), { type: "null" }] },
  });
}

function answers(output: JsonObject | undefined): JsonObject[] {
  if (!output) return [{ type: "string" }];

  const schema = reduced(output);
  return schema ? [schema] : [output.type ?? TYPES].flat().map(anyValueOf);
}

function reduced(schema: JsonObject): JsonObject | undefined {
  return reduceSchema(schema, { closed: true, bounds: [] })?.schema;
}

/** Some servers take an object that is silent about other properties to allow none. */
function anyValueOf(type: Json): JsonObject {
  return type === "object" ? { type, additionalProperties: true } : { type };
}

function record(properties: JsonObject): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}
