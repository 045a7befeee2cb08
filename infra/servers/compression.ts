import type { Transform } from "node:stream";
import { createBrotliDecompress, createGunzip, createInflate } from "node:zlib";

const DECOMPRESSORS = new Map<string, () => Transform>([
  ["gzip", createGunzip],
  ["x-gzip", createGunzip],
  ["deflate", createInflate],
  ["br", createBrotliDecompress],
]);

/** A new stream that undoes a `Content-Encoding`, if that names a known compression. */
export function decompressorFor(encoding: string): Transform | undefined {
  return DECOMPRESSORS.get(encoding.trim().toLowerCase())?.();
}
