import { z } from "zod";
import { explain, tryParse } from "../../commands/validation.ts";
import { messageOf } from "../../events/failure.ts";
import type { Json, JsonObject } from "../../events/json.ts";
import { circleIn } from "./circles.ts";

const validators = new WeakMap<JsonObject, z.ZodType>();

/** Throws if the schema is not one that can be checked. */
export function validatorOf(schema: JsonObject): z.ZodType {
  const validator = validators.get(schema) ?? converted(schema);

  validators.set(schema, validator);
  return validator;
}

function converted(schema: JsonObject): z.ZodType {
  const circle = circleIn(schema);
  if (circle) throw new Error(`"${circle}" stands for itself`);

  return z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema, { registry: z.registry() });
}

/** Why a value does not fit a JSON Schema. One that cannot be checked here is left to whoever takes the value. */
export function schemaFlaw(schema: JsonObject, value: Json): string | undefined {
  let validator: z.ZodType;
  try {
    validator = validatorOf(schema);
  } catch {
    return undefined;
  }

  const checked = tryParse(validator, value);
  return checked.success ? undefined : explain(checked.error, validator, value);
}

/** The JSON Schema of what a model must write for a zod schema to take it. */
export function answerSchema(schema: z.ZodType): JsonObject {
  return z.toJSONSchema(schema, { io: "input" }) as JsonObject;
}

/** Why the schema under a definition's key can check nothing, if that is so. */
export function uncheckable(key: string, schema: JsonObject | undefined): string | undefined {
  try {
    if (schema) validatorOf(schema);
  } catch (error) {
    // Zod trusts the shape of a schema, and the engine's words for what follows would help nobody.
    const isMisshapen = error instanceof TypeError;
    const cause = isMisshapen ? "one of its keywords has a value of the wrong type" : messageOf(error);
    return `"${key}" is not a JSON Schema that can be checked: ${cause}.`;
  }
}
