// The fields of a zod schema, as rows of a table.
import type { z } from "zod";
import { Duration } from "../../events/duration.ts";
import { jsonSchemaOf } from "../../services/contracts/json-schema.ts";
import { code, table } from "./markdown.ts";

/** The parts of JSON Schema that are shown, with `short` from services/project/fields.ts. */
export interface Shape {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Shape[];
  oneOf?: Shape[];
  items?: Shape;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | boolean;
  required?: string[];
  pattern?: string;
  short?: string;
}

/** What people write is mostly optional, and what they read is mostly there. A table marks the exceptions. */
type Mark = "required" | "optional";

const DURATION = shapeOf(Duration).pattern;

export function shapeOf(schema: z.ZodType): Shape {
  return jsonSchemaOf(schema) as Shape;
}

export function choicesOf(shape: Shape): Shape[] {
  return (shape.anyOf ?? shape.oneOf)?.flatMap(choicesOf) ?? [shape];
}

/** The names of an object's fields, with `?` after those that may be left out. */
export function namesOf({ properties = {}, required = [] }: Shape): string[] {
  return Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));
}

export function fieldTable(shape: Shape, mark: Mark = "required"): string {
  return table(["Key", "Type", "Meaning"], rowsOf(shape, "", mark));
}

function typeOf(shape: Shape): string {
  return [...new Set(choicesOf(shape).map(typeOfChoice))].join(" or ");
}

function typeOfChoice(shape: Shape): string {
  const values = "const" in shape ? [shape.const] : shape.enum;
  if (values) return values.map((value) => code(String(value))).join(" or ");
  if (shape.pattern && shape.pattern === DURATION) return "duration";
  if (shape.type === "array") return shape.items?.type === "string" ? "list of strings" : "list";

  const type = [shape.type ?? "any"].flat().join(" or ");
  return shape.short ? `${type}, or just its ${code(shape.short)}` : type;
}

function rowsOf(shape: Shape, path: string, mark: Mark): string[][] {
  const below = (name: string): string => (path ? `${path}.${name}` : name);
  const choices = choicesOf(shape);

  const item = choices.find(({ items }) => items)?.items;
  if (item) return rowsOf(item, `${path}[]`, mark);

  const entry = choices.find(({ properties }) => !properties)?.additionalProperties;
  if (typeof entry === "object") return rowsOf(entry, below("NAME"), mark);

  const objects = choices.filter(({ properties }) => properties);
  const names = new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties)));

  return [...names].flatMap((name) => {
    const forms = objects.flatMap(({ properties = {} }) => properties[name] ?? []);
    const presence = objects.every(({ required }) => required?.includes(name)) ? "required" : "optional";
    const type = typeOf({ anyOf: forms }) + (presence === mark ? ` (${mark})` : "");

    return [[code(below(name)), type, meaningOf(forms[0] as Shape)], ...rowsOf({ anyOf: forms }, below(name), mark)];
  });
}

function meaningOf({ description = "", default: value }: Shape): string {
  const isWorthSaying = value !== undefined && typeof value !== "object" && !/default/.test(description);
  return isWorthSaying ? `${description} The default is ${code(String(value))}.`.trim() : description;
}
