import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { explain, tryParse } from "../../../commands/validation.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";
import type { Member, MemberContext } from "../port.ts";
import type { NamedQuery } from "./config.ts";

/** Some providers refuse a list whose items have no schema. */
const SCALAR = { anyOf: [{ type: "string" }, { type: "number" }, { type: "boolean" }] };

interface Definition<Input> extends Omit<Member, "input" | "run"> {
  input: z.ZodType<Input>;
  run(input: Input, context: MemberContext): Promise<Json>;
}

/** It checks its own arguments, since those of a named query have not been checked for it. */
export function member<Input>({ input, run, ...rest }: Definition<Input>): Member {
  return {
    ...rest,
    input: z.toJSONSchema(input, { io: "input" }) as JsonObject,

    async run(given, context) {
      const parsed = tryParse(input, given);
      if (parsed.success) return run(parsed.data, context);

      throw new Problem("invalid", `Bad arguments for ${rest.name}: ${explain(parsed.error, input, given)}`);
    },
  };
}

/** `run` gets a value for every parameter, in the order of the settings, and never an object. */
export function namedMember(
  name: string,
  { description, params = {}, writes }: NamedQuery,
  run: (values: Map<string, Json>, context: MemberContext) => Promise<Json>,
): Member {
  const entries = Object.entries(params);
  const properties = entries.map(([param, schema]) => [
    param,
    schema.type === "array" ? { items: SCALAR, ...schema } : schema,
  ]);
  const required = entries.filter(([, schema]) => !("default" in schema)).map(([param]) => param);

  function valueFor(param: string, schema: JsonObject, input: JsonObject): Json {
    const value = (Object.hasOwn(input, param) ? input[param] : schema.default) ?? null;
    if (![value].flat().some((item) => isObject(item) || Array.isArray(item))) return value;

    throw new Problem("invalid", `"${param}" must be text, a number, true or false, or a list of those.`);
  }

  return {
    name,
    description: description ?? `Runs the query "${name}".`,
    input: { type: "object", properties: Object.fromEntries(properties), required, additionalProperties: false },
    readOnly: !writes,
    run: async (input, context) =>
      run(new Map(entries.map(([param, schema]) => [param, valueFor(param, schema, input)])), context),
  };
}
