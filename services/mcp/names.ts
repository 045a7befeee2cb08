import { createHash } from "node:crypto";

/** What the strictest clients and providers take. */
const PORTABLE = /^[\w-]{1,64}$/;

export const GOAL = "goal";

export function toolName(kind: string, name: string): string {
  const whole = `${kind}_${name}`;
  if (PORTABLE.test(whole)) return whole;

  return `${whole.replace(/[^\w-]/g, "_").slice(0, 55)}_${digestOf(name, 8)}`;
}

export function digestOf(text: string, length: number): string {
  return createHash("sha256").update(text).digest("hex").slice(0, length);
}
