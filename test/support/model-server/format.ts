import { createHash } from "node:crypto";
import type { z } from "zod";
import type { AnswerCall, Completion, Seen } from "./exchange.ts";
import type { Incoming } from "./loopback.ts";

/** One service's side of the wire. */
export interface Format {
  path: RegExp;
  env(url: string, key: string): Record<string, string>;
  keyOf(incoming: Incoming): unknown;
  wrongKey: { status: number; body: unknown };
  /** Throws `Illegal` for a request that the service would refuse. */
  accept(body: unknown, path: string): Accepted;
  errorBody(status: number, message: string, retryAfter?: number): unknown;
  /** The body of the 400 for a prompt that does not fit. */
  overflowBody(tokens: number, window: number): unknown;
  /** An error in mid-stream, followed by the end marker if the format has one. */
  errorEvents(message: string): string[];
}

interface Accepted {
  seen: Seen;
  events(completion: Completion): string[];
}

export class Illegal extends Error {
  readonly status: number;

  constructor(message: string, status = 400) {
    super(message);
    this.status = status;
  }
}

export function demand(holds: unknown, message: string): asserts holds {
  if (!holds) throw new Illegal(message);
}

export function parse<T>(schema: z.ZodType<T>, body: unknown, status = 400): T {
  const result = schema.safeParse(body);
  if (result.success) return result.data;

  const flaws = result.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`);
  throw new Illegal(flaws.join("; "), status);
}

/** JSON can spell half a character, and a service's parser may refuse it. */
export function parseJson(body: string): unknown {
  return JSON.parse(body, (key, value: unknown) => {
    const halved = [key, value].some((text) => typeof text === "string" && /\p{Surrogate}/u.test(text));
    demand(!halved, "The request body is not valid JSON: lone surrogate in string");
    return value;
  });
}

export function distinct(values: unknown[]): boolean {
  return new Set(values).size === values.length;
}

/** Signatures and ids derive from what they stand for, so the server need remember nothing. */
export function digest(...values: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(values)).digest("hex").slice(0, 32);
}

export function words(text: string): string[] {
  return text.match(/\s*\S+\s*|\s+/g) ?? [];
}

/** Arguments in two pieces, as the services that stream them do. */
export function argumentPieces({ input = {} }: AnswerCall): string[] {
  const text = typeof input === "string" ? input : JSON.stringify(input);
  const middle = Math.ceil(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)];
}
