// What the nodes of the tree are called.
import { idOf } from "../../events/address.ts";
import { asText, isObject, type Json } from "../../events/json.ts";
import { clip } from "../text/clip.ts";

/** Of a task or an item, which is repeated in the path of all below it. */
const MOST_QUOTED = 40;

export function runLabel(stream: string): string {
  return idOf(stream.slice(stream.lastIndexOf("/") + 1));
}

/** For what follows a `~` in a key: a later try, or a diagnosis. */
export function sequelLabel(suffix: string): string {
  return /^\d+$/.test(suffix) ? `try ${suffix}` : suffix;
}

export function callLabel(tool: string, input: Json | undefined): string {
  const fields = isObject(input) ? input : {};
  const subject = fields.command ?? fields.query ?? fields.path ?? Object.values(fields)[0] ?? "";
  return `${tool} ${asText(subject)}`.trim();
}

export function delegateLabel(agent: string, input: Json | undefined): string {
  return `${agent}: ${clip(asText((isObject(input) && input.task) || ""), MOST_QUOTED)}`;
}

export function itemLabel(key: string, item: Json | undefined): string {
  return item === undefined || typeof item === "object" ? key : `${key} ${clip(String(item), MOST_QUOTED)}`;
}
