// The JSON Schema of an operation's variables.
import {
  type GraphQLSchema,
  isEnumType,
  isInputObjectType,
  isRequiredInputField,
  Kind,
  type OperationDefinitionNode,
  parseType,
  type TypeNode,
} from "graphql";
import type { JsonObject } from "../../../events/json.ts";

const SCALARS = new Map<string, JsonObject>([
  ["String", { type: "string" }],
  ["ID", { anyOf: [{ type: "string" }, { type: "integer" }] }],
  ["Int", { type: "integer" }],
  ["Float", { type: "number" }],
  ["Boolean", { type: "boolean" }],
]);

interface Slot {
  name: string;
  type: TypeNode;
  isRequired: boolean;
  description?: string | null;
}

/** Without the service's schema, an enum or an input type takes any value. */
export function inputOf({ variableDefinitions = [] }: OperationDefinitionNode, schema?: GraphQLSchema): JsonObject {
  const definitions = new Map<string, JsonObject>();

  function objectOf(slots: Slot[]): JsonObject {
    const propertyOf = ({ type, description }: Slot): JsonObject => ({
      ...typeOf(type),
      ...(description && { description }),
    });

    return {
      type: "object",
      properties: Object.fromEntries(slots.map((slot) => [slot.name, propertyOf(slot)])),
      required: slots.filter(({ isRequired }) => isRequired).map(({ name }) => name),
      additionalProperties: false,
    };
  }

  function typeOf(node: TypeNode): JsonObject {
    const inner = node.kind === Kind.NON_NULL_TYPE ? node.type : node;
    const filled =
      inner.kind === Kind.LIST_TYPE ? { type: "array", items: typeOf(inner.type) } : namedOf(inner.name.value);

    return inner === node ? { anyOf: [filled, { type: "null" }] } : filled;
  }

  function namedOf(name: string): JsonObject {
    const type = schema?.getType(name);
    if (isEnumType(type)) return { type: "string", enum: type.getValues().map((value) => value.name) };
    if (!isInputObjectType(type)) return SCALARS.get(name) ?? { description: `A value of the GraphQL type ${name}.` };

    if (!definitions.has(name)) {
      const slots = Object.values(type.getFields()).map(
        (field): Slot => ({ ...field, type: parseType(String(field.type)), isRequired: isRequiredInputField(field) }),
      );

      // It may refer to itself.
      definitions.set(name, {});
      definitions.set(name, objectOf(slots));
    }
    return { $ref: `#/$defs/${name}` };
  }

  const input = objectOf(
    variableDefinitions.map(({ variable, type, defaultValue }) => ({
      name: variable.name.value,
      type,
      isRequired: type.kind === Kind.NON_NULL_TYPE && !defaultValue,
    })),
  );
  return definitions.size > 0 ? { ...input, $defs: Object.fromEntries(definitions) } : input;
}
