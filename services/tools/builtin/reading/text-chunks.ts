import type { FileHandle } from "node:fs/promises";
import { Problem } from "../../../../commands/problem.ts";
import { decoderFor, decodeText } from "../../../text/decode.ts";
import type { Place } from "../folder/folder.ts";
import { openRegularFile } from "../folder/regular-file.ts";

const CHUNK_BYTES = 256 * 1024;

export class BinaryFile extends Problem {
  constructor(path: string) {
    super("invalid", `"${path}" is a binary file, and only text can be read.`);
  }
}

/** A file's text, piece by piece, so that its size never matters. */
export async function* textChunks(
  place: Pick<Place, "absolute" | "path">,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const file = await openRegularFile(place);

  try {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let bytes = await readInto(buffer, file);

    const decode = bytes.length < CHUNK_BYTES ? wholeFileDecoder(bytes) : decoderFor(bytes);
    if (!decode) throw new BinaryFile(place.path);

    while (bytes.length === CHUNK_BYTES) {
      yield decode(bytes, { last: false });
      signal.throwIfAborted();
      bytes = await readInto(buffer, file);
    }
    yield decode(bytes, { last: true });
  } finally {
    await file.close();
  }
}

/** With the whole file in hand, its encoding need not be guessed from a part. */
function wholeFileDecoder(bytes: Uint8Array): (() => string) | undefined {
  const decoded = decodeText(bytes);
  return decoded && (() => decoded.text);
}

/** Fills the buffer, unless the file ends first. */
export async function readInto(buffer: Buffer, file: FileHandle): Promise<Buffer> {
  let filled = 0;
  while (filled < buffer.length) {
    const { bytesRead } = await file.read(buffer, filled, buffer.length - filled);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }

  return buffer.subarray(0, filled);
}
