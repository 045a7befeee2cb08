// JSON.parse takes any depth, but JSON.stringify and every walk of a value use the stack, which a few thousand levels
// fill. So depth is checked once, where a value comes in, and nothing inside has to.
import { Problem } from "./problem.ts";

export const MOST_LEVELS = 200;

/** Follows "is", "are" or a noun in a message. */
export function nestedPast(most = MOST_LEVELS): string {
  return `nested deeper than the limit of ${most} levels`;
}

/** Whether lists and objects lie more than `most` within each other. It looks no deeper than that itself. */
export function isTooDeep(value: unknown, most = MOST_LEVELS): boolean {
  if (typeof value !== "object" || value === null) return false;
  return most === 0 || (Array.isArray(value) ? value : Object.values(value)).some((part) => isTooDeep(part, most - 1));
}

export function checkDepth(value: unknown, subject: string): void {
  if (isTooDeep(value)) throw new Problem("invalid", `${subject} is ${nestedPast()}.`);
}

/** A value from code is known only once it has been written as JSON, and this is how a deep one fails at that. */
export function isOverflow(error: unknown): boolean {
  return error instanceof RangeError && error.message.includes("call stack");
}
