export const PROBLEM_CODES = [
  /** A wrong call, setting or file. */
  "invalid",
  "not_found",
  /** The sender gave no token, or one that is not good. */
  "unauthorized",
  /** The sender lacks a role. */
  "forbidden",
  /** A well-formed command that its actor turned down. */
  "refused",
  /** The actor takes nothing until it is released. */
  "quarantined",
  /** Nothing serves it now, or its server cannot be reached. It was not done, and may be asked again. */
  "unavailable",
  /** From a tool: it was told to stop, and knows that it did. */
  "cancelled",
  /** The disk or the database would not do as asked. */
  "storage",
  /** Too much is being asked at once. The same call may succeed later. */
  "busy",
  "closed",
  /** From a gateway: a fault of its own, which its log explains. */
  "internal",
] as const;

export type ProblemCode = (typeof PROBLEM_CODES)[number];

/** Only one that quotes an enormous input is longer. */
const LONGEST_MESSAGE = 100_000;
const KEPT_AT_EACH_END = 500;

/** A failure that was foreseen. Its message names the thing, the cause and the way out. */
export class Problem extends Error {
  override readonly name = "Problem";
  readonly code: ProblemCode;

  constructor(code: ProblemCode, message: string, options?: ErrorOptions) {
    super(message.length > LONGEST_MESSAGE ? abridged(message) : message, options);
    this.code = code;
  }
}

/** It is cut between words, because half of a secret would not be known and hidden. */
function abridged(message: string): string {
  const start = message.slice(0, KEPT_AT_EACH_END).replace(/[^\s"]+$/, "");
  const end = message.slice(-KEPT_AT_EACH_END).replace(/^[^\s"]+/, "");

  return `${start}[${message.length - start.length - end.length} characters are left out]${end}`;
}

export function isProblem(error: unknown, ...codes: ProblemCode[]): error is Problem {
  return error instanceof Problem && codes.includes(error.code);
}

/** Asking again would get the same answer. */
export function isFinal(error: unknown): error is Problem {
  return isProblem(error, "invalid", "not_found", "forbidden", "refused");
}

export function closed(): Problem {
  return new Problem("closed", "This troupe has been closed.");
}
