import { sep } from "node:path";
import { literalPattern } from "./literal-pattern.ts";

/** Where in the user's own code an error arose, as `plugins/shop.ts:12`. A syntax error has it in its message. */
export function placeOf(error: unknown, dir: string): string | undefined {
  return error instanceof Error ? placeIn(`${error.message}\n${error.stack}`, dir) : undefined;
}

export function placeIn(trace: string, dir: string): string | undefined {
  const places = trace.matchAll(new RegExp(`${literalPattern(dir + sep)}([^\\n:()]+:\\d+)`, "g"));

  return [...places].map(([, place]) => place).find((place) => !place?.includes("node_modules"));
}
