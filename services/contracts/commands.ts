import { z } from "zod";
import { Command } from "../../commands/command.ts";
import type { JsonObject } from "../../events/json.ts";
import { jsonSchemaOf } from "./json-schema.ts";

/** The body that is sent on a command's subject. It stands alone, and refers to no other file. */
export function commandSchema(type: string, data: z.ZodType): JsonObject {
  const body = Command.extend({
    type: z.literal(type).optional().describe("The subject gives it, so it may be left out."),
    data: data.safeParse({}).success ? data.optional() : data,
  });

  const converted = jsonSchemaOf(body, (node, source) => {
    if (source === data) delete node.description;
  });
  return { title: type, ...(data.description && { description: data.description }), ...converted };
}
