// Extended JSON, both ways. The driver's own relaxed form rounds large integers, and its reader drops the keys beside
// a `$regex`, which would widen a filter.
import { BSON, type Document } from "mongodb";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";

const DEEPEST = 100;
const JAVASCRIPT = ["$where", "$function", "$accumulator", "$code"];
const WRITING_STAGES = ["$out", "$merge"];

/** The keys by which Extended JSON writes a value of a type that JSON lacks. */
export const TYPE_KEYS = [
  "$oid",
  "$date",
  "$numberInt",
  "$numberLong",
  "$numberDouble",
  "$numberDecimal",
  "$binary",
  "$uuid",
  "$timestamp",
  "$regularExpression",
  "$symbol",
  "$minKey",
  "$maxKey",
];

export function documentOf(json: JsonObject): Document {
  return decoded(json, 0) as Document;
}

function decoded(json: Json, depth: number): unknown {
  if (depth > DEEPEST) throw new Problem("invalid", `It was not run: it is nested more than ${DEEPEST} deep.`);
  if (Array.isArray(json)) return json.map((item) => decoded(item, depth + 1));
  if (!isObject(json)) return json;

  const keys = Object.keys(json);
  for (const key of keys) checkKey(key);

  if (keys.some((key) => TYPE_KEYS.includes(key))) return typed(json);
  return Object.fromEntries(Object.entries(json).map(([key, value]) => [key, decoded(value, depth + 1)]));
}

/** MongoDB has no read-only connection. An operator is always a key, so no value or spelling can hide one. */
function checkKey(key: string): void {
  if (JAVASCRIPT.includes(key)) {
    throw new Problem("invalid", `It was not run: ${key} runs JavaScript on the server. Use other operators.`);
  }
  if (WRITING_STAGES.includes(key)) {
    throw new Problem("invalid", `It was not run: ${key} writes, and a pipeline may only read.`);
  }
}

function typed(json: JsonObject): unknown {
  try {
    if (Object.keys(json).length > 1) throw new Error("it must have one key");

    const value: unknown = BSON.EJSON.deserialize(json, { relaxed: false });
    if (isPlain(value) || isMisread(json, value)) throw new Error("its value does not fit its type");
    return value;
  } catch (error) {
    throw new Problem("invalid", `${JSON.stringify(json).slice(0, 200)} is not Extended JSON: ${messageOf(error)}.`);
  }
}

/** The driver makes some value or other of these. */
function isMisread(json: JsonObject, value: unknown): boolean {
  if (value instanceof Date) return Number.isNaN(value.getTime());

  const integer = json.$numberLong ?? json.$numberInt;
  return integer !== undefined && String(value) !== String(integer);
}

export function jsonOf(value: unknown): Json {
  if (typeof value === "bigint") {
    return Number.isSafeInteger(Number(value)) ? Number(value) : { $numberLong: String(value) };
  }
  if (Array.isArray(value)) return value.map(jsonOf);
  if (value instanceof BSON.DBRef) return jsonOf(value.toJSON());
  if (isPlain(value)) return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, jsonOf(part)]));

  return typeof value === "string" ? value : (BSON.EJSON.serialize(value, { relaxed: true }) as Json);
}

function isPlain(value: unknown): value is Document {
  return isObject(value) && Object.getPrototypeOf(value) === Object.prototype;
}
