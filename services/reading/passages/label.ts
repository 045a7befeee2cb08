import { characterBoundary } from "../../text/boundary.ts";

const LONGEST = 200;

/** A title, heading or key as one short line, because it is repeated with every passage under it. */
export function asLabel(text: string): string {
  const line = text.replace(/[\s\0]+/g, " ").trim();
  return line.length <= LONGEST ? line : `${line.slice(0, characterBoundary(line, LONGEST - 1))}…`;
}
