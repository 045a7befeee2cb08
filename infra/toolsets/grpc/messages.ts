// Protobuf messages as JSON: their schemas, and the way there and back.
import protobuf from "protobufjs";
import { Problem } from "../../../commands/problem.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";

const AS_JSON = { longs: String, enums: String, bytes: String, defaults: true, json: true };

const INT32: JsonObject = { type: "integer", minimum: -(2 ** 31), maximum: 2 ** 31 - 1 };
const UINT32: JsonObject = { type: "integer", minimum: 0, maximum: 2 ** 32 - 1 };
const INT64: JsonObject = { anyOf: [{ type: "integer" }, { type: "string", pattern: "^-?[0-9]{1,20}$" }] };

const SCALARS: Record<string, JsonObject> = {
  string: { type: "string" },
  bytes: { type: "string", description: "Base64." },
  bool: { type: "boolean" },
  float: { type: "number" },
  double: { type: "number" },
  ...{ int32: INT32, sint32: INT32, sfixed32: INT32, uint32: UINT32, fixed32: UINT32 },
  ...{ int64: INT64, sint64: INT64, sfixed64: INT64, uint64: INT64, fixed64: INT64 },
};

export function schemaOf(message: protobuf.Type): JsonObject {
  const used = new Set<protobuf.Type>();
  const nameOf = (type: protobuf.Type): string => type.fullName.slice(1);

  function itemOf({ resolvedType, type }: protobuf.Field): JsonObject {
    if (resolvedType instanceof protobuf.Enum) return { type: "string", enum: Object.keys(resolvedType.values) };
    if (!resolvedType) return SCALARS[type] ?? {};

    used.add(resolvedType);
    return { $ref: `#/$defs/${nameOf(resolvedType)}` };
  }

  function fieldOf(field: protobuf.Field): JsonObject {
    const item = itemOf(field);
    const choices = field.partOf?.oneof ?? [];
    const description = [field.comment, choices.length > 1 && `Give only one of ${choices.join(", ")}.`]
      .filter(Boolean)
      .join(" ");

    const whole = field.map ? { type: "object", additionalProperties: item } : item;
    return { ...(field.repeated ? { type: "array", items: item } : whole), ...(description && { description }) };
  }

  function objectOf({ fieldsArray: fields }: protobuf.Type): JsonObject {
    return {
      type: "object",
      properties: Object.fromEntries(fields.map((field) => [field.name, fieldOf(field)])),
      required: fields.filter((field) => field.required).map(({ name }) => name),
      additionalProperties: false,
    };
  }

  const schema = objectOf(message);
  const definitions: JsonObject = {};
  for (const type of used) definitions[nameOf(type)] = objectOf(type);

  return used.size > 0 ? { ...schema, $defs: definitions } : schema;
}

export function encode(type: protobuf.Type, value: JsonObject): Buffer {
  check(type, value);
  return Buffer.from(type.encode(type.fromObject(value)).finish());
}

export function decode(type: protobuf.Type, bytes: Buffer): Json {
  return type.toObject(type.decode(bytes), AS_JSON);
}

/** What the schema does not rule out, and the encoder would change in silence. */
function check(type: protobuf.Type, value: JsonObject): void {
  for (const { oneof } of type.oneofsArray) {
    const given = oneof.filter((name) => Object.hasOwn(value, name));
    if (given.length > 1) throw new Problem("invalid", `Nothing was sent: give only one of ${given.join(", ")}.`);
  }

  for (const field of type.fieldsArray.filter(({ name }) => Object.hasOwn(value, name))) {
    const given = value[field.name] ?? [];

    for (const item of field.map ? Object.values(given) : [given].flat()) {
      if (field.resolvedType instanceof protobuf.Type && isObject(item)) check(field.resolvedType, item);
      else if (SCALARS[field.type] === INT64) checkRange(field, BigInt(item));
    }
  }
}

function checkRange({ name, type }: protobuf.Field, value: bigint): void {
  const kept = /^(uint|fixed)/.test(type) ? BigInt.asUintN(64, value) : BigInt.asIntN(64, value);
  if (kept !== value) throw new Problem("invalid", `Nothing was sent: "${name}" does not fit the type ${type}.`);
}
