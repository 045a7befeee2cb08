// What `fetch` does for a response, and a bare request does not.
import type { IncomingHttpHeaders } from "node:http";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createGunzip, createInflate } from "node:zlib";

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createGunzip],
  ["x-gzip", createGunzip],
  ["deflate", createInflate],
  ["br", createBrotliDecompress],
]);

/** A server may compress though it was asked not to. */
export function decoded(body: Readable, headers: IncomingHttpHeaders): Readable {
  const decoder = DECODERS.get(String(headers["content-encoding"]).toLowerCase());

  // Failures reach whoever reads. A body that nobody reads still fails when its wire is closed.
  const ignore = (): void => {};
  return decoder ? pipeline(body, decoder(), ignore) : body.on("error", ignore);
}

/** `Headers` takes a character for each byte, and refuses text that has been decoded. */
export function asBytes(headers: IncomingHttpHeaders): [string, string][] {
  return Object.entries(headers).map(([name, value]) => [name, Buffer.from(String(value)).toString("latin1")]);
}
