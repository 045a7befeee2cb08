import { inflateRawSync } from "node:zlib";

const END_OF_DIRECTORY = Buffer.from("PK\x05\x06", "latin1");
const DIRECTORY_ENTRY = 0x02014b50;
const DEFLATED = 8;

interface Part {
  name: string;
  method: number;
  /** Where its own header is. */
  offset: number;
}

/**
 * Whether the XML in a ZIP archive inflates to more than `most` bytes. It is inflated to see, since the sizes that
 * an archive states may be false. What is damaged or in ZIP64 form counts for nothing, and is left to the parser.
 */
export function inflatesBeyond(most: number, zip: Buffer): boolean {
  let room = most;

  for (const part of partsOf(zip)) {
    if (part.method === DEFLATED && /\.(?:xml|rels)$/i.test(part.name)) room -= inflatedSize(zip, part, room + 1);
    if (room < 0) return true;
  }

  return false;
}

function* partsOf(zip: Buffer): Generator<Part> {
  const end = zip.lastIndexOf(END_OF_DIRECTORY);
  if (end < 0 || end + 22 > zip.length) return;

  for (let at = zip.readUInt32LE(end + 16); at + 46 <= end && zip.readUInt32LE(at) === DIRECTORY_ENTRY; ) {
    const nameEnd = at + 46 + zip.readUInt16LE(at + 28);
    const name = zip.toString("utf8", at + 46, nameEnd);
    yield { name, method: zip.readUInt16LE(at + 10), offset: zip.readUInt32LE(at + 42) };

    at = nameEnd + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32);
  }
}

function inflatedSize(zip: Buffer, { offset }: Part, most: number): number {
  try {
    const data = offset + 30 + zip.readUInt16LE(offset + 26) + zip.readUInt16LE(offset + 28);
    return inflateRawSync(zip.subarray(data), { maxOutputLength: most }).length;
  } catch (error) {
    return Object(error).code === "ERR_BUFFER_TOO_LARGE" ? most : 0;
  }
}
