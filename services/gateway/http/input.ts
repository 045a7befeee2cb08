// Reads what a request holds.
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { Rejection } from "./failures.ts";

const MOST_BYTES = 16 * 1024 * 1024;

/** Whatever the content type says: `curl -d` calls JSON a form, and no page can send the token. */
export async function bodyOf(request: Request): Promise<unknown> {
  const tooLarge = new Rejection(413, "invalid", "The body is larger than the limit of 16 MiB.");
  if (Number(request.headers.get("content-length")) > MOST_BYTES) throw tooLarge;

  const encoding = request.headers.get("content-encoding") ?? "identity";
  if (encoding !== "identity") throw new Rejection(415, "invalid", "The body must not be compressed.");

  const chunks: Uint8Array[] = [];
  let size = 0;

  try {
    // Cancelling would close the connection before the answer is written.
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
      size += chunk.length;
      if (size > MOST_BYTES) break;
      chunks.push(chunk);
    }
    if (size <= MOST_BYTES) return JSON.parse(textOf(Buffer.concat(chunks)));
  } catch (error) {
    throw new Problem("invalid", `The body is not JSON in UTF-8: ${messageOf(error).split("\n")[0]}.`);
  }
  throw tooLarge;
}

/** Windows PowerShell saves a file as UTF-16, and `curl -d @FILE` sends it as it is. */
function textOf(bytes: Buffer): string {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

/** Each parameter once, as a number where the schema wants one. An empty one counts as left out. */
export function queryOf(url: URL, { shape }: z.ZodObject): Record<string, unknown> {
  const given = [...url.searchParams].filter(([, text]) => text !== "");
  const names = new Set<string>();

  return Object.fromEntries(
    given.map(([name, text]) => {
      if (names.has(name)) throw new Problem("invalid", `The query has "${name}" more than once.`);
      names.add(name);

      return [name, wantsNumber(shape[name]) && /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text];
    }),
  );
}

function wantsNumber(schema: unknown): boolean {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return wantsNumber(schema.unwrap());
  return schema instanceof z.ZodNumber;
}
