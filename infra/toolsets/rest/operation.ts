import type { Json, JsonObject } from "../../../events/json.ts";

/** One of a tool's arguments, and where it goes. */
export interface Parameter {
  /** In the tool's input. */
  field: string;
  /** In the request. */
  name: string;
  /** `body` is one field of the body, and `whole` is all of it. */
  in: "path" | "query" | "header" | "body" | "whole";
  schema: Json;
  isRequired: boolean;
  /** In a query, what joins the items of a list. Without one, the name is repeated. */
  separator?: string;
  /** In a query, an object's keys stand by themselves, and not as `name[key]`. */
  isSpread?: boolean;
}

/** One request, whether the settings or an OpenAPI document described it. */
export interface Operation {
  name: string;
  description: string;
  method: string;
  /** After the base address, with `{placeholders}`. */
  path: string;
  parameters: Parameter[];
  /** Of its body: JSON of some kind, or `FORM`. */
  mediaType: string;
  /** What the parameters' schemas refer to. */
  definitions?: JsonObject;
}

export const FORM = "application/x-www-form-urlencoded";
export const PLACEHOLDER = /\{([^{}]+)\}/g;

export function placeholdersIn(path: string): string[] {
  return [...new Set([...path.matchAll(PLACEHOLDER)].map(([, name = ""]) => name))];
}

export function isRead(method: string): boolean {
  return ["GET", "HEAD", "OPTIONS"].includes(method);
}
