// The JSON Schemas of the files that people write, for completion in their editors.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { z } from "zod";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { AgentFile } from "../project/agent-file.ts";
import type { Forms } from "../project/fields.ts";
import { SettingsFile } from "../project/settings/file.ts";
import { WorkflowFile } from "../project/workflow-file.ts";
import { jsonSchemaOf } from "./json-schema.ts";
import { laidOut } from "./layout.ts";

const EMPTY = { type: "null" };

/** By the name of each schema's file. `globs` are the user's files that it is for. */
export const EDITOR_SCHEMAS = {
  "troupe.json": { title: "Troupe's settings", schema: SettingsFile, globs: ["troupe.y*ml", "troupe.*.y*ml"] },
  "agent.json": { title: "A Troupe agent", schema: AgentFile, globs: ["/agents/*.y*ml"] },
  "workflow.json": { title: "A Troupe workflow", schema: WorkflowFile, globs: ["/workflows/*.y*ml"] },
};

export function writeEditorSchemas(folder: string): void {
  mkdirSync(folder, { recursive: true });

  for (const [name, { title, schema }] of Object.entries(EDITOR_SCHEMAS)) {
    writeFileSync(join(folder, name), `${laidOut(editorSchema(title, schema))}\n`);
  }
}

/** An empty file is an empty mapping. */
function editorSchema(title: string, schema: z.ZodType): JsonObject {
  const { $schema = "", ...converted } = jsonSchemaOf(schema);
  const whole = widened(converted);

  return { $schema, title, ...(schema.safeParse({}).success ? anyOf(whole, [EMPTY]) : whole) };
}

/** Adds to each part the other forms that it may be written in. */
function widened(node: JsonObject): JsonObject {
  const { also = [], short, filled, ...rest } = node as JsonObject & Forms;
  const full = withParts(rest as JsonObject);
  const { properties } = full;
  if (!isObject(properties)) return anyOf(full, also);

  const shorthand = short === undefined ? [] : [properties[short] as JsonObject];
  return anyOf(filled ? withEmptyKeys(full, properties, filled) : full, [...also, ...shorthand]);
}

function withParts(node: JsonObject): JsonObject {
  const part = (value: Json): Json => (isObject(value) ? widened(value) : value);

  return mapValues(node, (value, keyword) => {
    if (keyword === "properties") return mapValues(value as JsonObject, part);
    if (keyword === "anyOf") return (value as Json[]).map(part);
    return keyword === "items" || keyword === "additionalProperties" ? part(value) : value;
  });
}

function withEmptyKeys(node: JsonObject, properties: JsonObject, filled: string[]): JsonObject {
  const kept = [...filled, ...((node.required ?? []) as string[])];
  const orEmpty = (field: Json, key: string): Json =>
    kept.includes(key) ? field : anyOf(field as JsonObject, [EMPTY]);

  return { ...node, properties: mapValues(properties, orEmpty) };
}

/** The description stays outside, where editors look for it. */
function anyOf(node: JsonObject, others: JsonObject[]): JsonObject {
  const { description, ...own } = node;
  if (others.length === 0 || Object.keys(own).length === 0) return node;

  const choices = [own, ...others].flatMap((each) =>
    each.anyOf && Object.keys(each).length === 1 ? each.anyOf : each,
  );
  const distinct = [...new Map(choices.map((choice) => [JSON.stringify(choice), choice])).values()];
  return { ...(description && { description }), anyOf: distinct };
}

function mapValues(object: JsonObject, map: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
}
