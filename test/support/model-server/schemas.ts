import { z } from "zod";
import { demand } from "./format.ts";

export const AnyObject = z.record(z.string(), z.unknown());
type AnyObject = z.infer<typeof AnyObject>;

export const ToolSchema = AnyObject.refine((schema) => schema.type === "object", 'type must be "object"').refine(
  (schema) => !(schema.anyOf || schema.oneOf || schema.allOf),
  "oneOf, allOf and anyOf are not supported at the top level",
);

/** A schema and all the schemas inside it. */
export function subschemas(schema: unknown): AnyObject[] {
  const { data: node } = AnyObject.safeParse(schema);
  if (!node) return [];

  const named = [node.properties, node.$defs].flatMap((group) => Object.values(group ?? {}));
  const inside = [...named, node.items, node.additionalProperties, node.anyOf].flat();
  return [node, ...inside.flatMap(subschemas)];
}

export function demandKeywords(schema: unknown, supported: string): void {
  for (const keyword of subschemas(schema).flatMap(Object.keys)) {
    demand(supported.split(" ").includes(keyword), `schema: "${keyword}" is not supported`);
  }
}

export function demandClosedObjects(schema: unknown): void {
  for (const node of subschemas(schema).filter(({ type }) => type === "object")) {
    demand(node.additionalProperties === false, "schema: additionalProperties must be false for an object");
  }
}
