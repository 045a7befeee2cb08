// What `fetch` does for a response, and a bare request does not.
import type { IncomingHttpHeaders } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { decompressorFor } from "../servers/compression.ts";

/** A server may compress though it was asked not to. */
export function decoded(body: Readable, headers: IncomingHttpHeaders): Readable {
  const decompressor = decompressorFor(String(headers["content-encoding"]));

  // Failures reach whoever reads. A body that nobody reads still fails when its wire is closed.
  const ignore = (): void => {};
  return decompressor ? pipeline(body, decompressor, ignore) : body.on("error", ignore);
}

/** `Headers` takes a character for each byte, and refuses text that has been decoded. */
export function asBytes(headers: IncomingHttpHeaders): [string, string][] {
  return Object.entries(headers).map(([name, value]) => [name, Buffer.from(String(value)).toString("latin1")]);
}
