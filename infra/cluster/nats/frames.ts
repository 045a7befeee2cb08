// The messages of a call. Each is a line of JSON, and then perhaps a part of the request or the reply.
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { decode } from "./link.ts";

/** Half of what a server holds for a slow subscriber by default. */
const MOST_BYTES = 32 * 1024 * 1024;
const NEWLINE = 10;

const Part = { part: z.int().min(0), parts: z.int().min(1).max(MOST_BYTES) };

const Head = z.discriminatedUnion("type", [
  z.object({ type: z.literal("request"), id: z.string(), isUnsafe: z.boolean(), ...Part }),
  /** Sent every second while the caller waits. It makes up for any message that was lost. */
  z.object({ type: z.literal("poll"), id: z.string(), isAborted: z.boolean() }),
  z.object({ type: z.literal("taken"), id: z.string() }),
  z.object({ type: z.literal("reply"), ...Part }),
  /** The host has never had the whole request. */
  z.object({ type: z.literal("missing") }),
]);
export type Head = z.infer<typeof Head>;

/** An error without a `code` was not foreseen. */
export const Result = z.object({
  value: z.unknown().optional(),
  error: z.object({ message: z.string(), code: z.string().optional() }).optional(),
});
export type Result = z.infer<typeof Result>;

export function frame(head: Head, body: Uint8Array = new Uint8Array()): Uint8Array {
  return Buffer.concat([Buffer.from(`${JSON.stringify(head)}\n`), body]);
}

export function unframe(bytes: Uint8Array): { head: Head; body: Uint8Array } {
  const end = bytes.indexOf(NEWLINE);
  return { head: Head.parse(decode(bytes.subarray(0, end))), body: bytes.subarray(end + 1) };
}

export function split(bytes: Uint8Array, size: number): Uint8Array[] {
  if (bytes.length > MOST_BYTES) {
    throw new Problem("invalid", `It is ${bytes.length} bytes, and the limit between hosts is 32 MiB.`);
  }

  const length = Math.max(1, Math.ceil(bytes.length / size));
  return Array.from({ length }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
}

/** Puts a value together from parts that may come more than once. */
export class Assembly {
  readonly #parts = new Map<number, Uint8Array>();

  /** Gives the whole once the last part is in. */
  add({ part, parts }: { part: number; parts: number }, body: Uint8Array): Uint8Array | undefined {
    if (parts === 1) return body;
    if (this.#parts.set(part, body).size < parts) return undefined;

    const whole = Buffer.concat([...this.#parts].sort(([a], [b]) => a - b).map(([, bytes]) => bytes));
    this.#parts.clear();
    return whole;
  }
}
