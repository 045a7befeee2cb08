import { isObject, type Json } from "../../events/json.ts";

const WIDTH = 120;

/** JSON for people and for diffs: whatever fits on a line stays on one. `taken` is what its line already holds. */
export function laidOut(value: Json, indent = "", taken = 0): string {
  const line = onOneLine(value);
  if (typeof value !== "object" || value === null || indent.length + taken + line.length < WIDTH) return line;

  const inner = `${indent}  `;
  const lines = membersOf(value).map(([label, member]) => inner + label + laidOut(member, inner, label.length));
  return bracketed(value, `\n${lines.join(",\n")}\n${indent}`);
}

function onOneLine(value: Json): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);

  const members = membersOf(value).map(([label, member]) => label + onOneLine(member));
  return bracketed(value, members.join(", "));
}

function membersOf(value: Extract<Json, object>): [label: string, member: Json][] {
  if (Array.isArray(value)) return value.map((item) => ["", item]);
  return Object.entries(value).flatMap(([key, member]) =>
    member === undefined ? [] : [[`${JSON.stringify(key)}: `, member]],
  );
}

function bracketed(value: Json, text: string): string {
  return isObject(value) ? `{${text}}` : `[${text}]`;
}
