import { sep } from "node:path";
import { literalPattern } from "./literal-pattern.ts";

/** Where in the user's own code an error arose, as `plugins/shop.ts:12`. A syntax error has it in its message. */
export function placeOf(error: unknown, dir: string): string | undefined {
  const trace = error instanceof Error ? `${error.message}\n${error.stack}` : "";
  const places = trace.matchAll(new RegExp(`${literalPattern(dir + sep)}([^\\n:()]+:\\d+)`, "g"));

  return [...places].map(([, place]) => place).find((place) => !place?.includes("node_modules"));
}
