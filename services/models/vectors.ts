import type { PackedVectors } from "../../events/passage.ts";

const BYTES = Float32Array.BYTES_PER_ELEMENT;

/** The vectors must be of one length. */
export function pack(vectors: Float32Array[]): PackedVectors {
  const dimensions = vectors[0]?.length ?? 0;
  if (vectors.some(({ length }) => length !== dimensions)) throw new Error("The vectors differ in length.");

  const view = new DataView(new ArrayBuffer(vectors.length * dimensions * BYTES));
  vectors.forEach((vector, row) => {
    for (let at = 0; at < dimensions; at++) view.setFloat32((row * dimensions + at) * BYTES, vector[at] ?? 0, true);
  });

  return { dimensions, data: Buffer.from(view.buffer).toString("base64") };
}

/** Each vector has a buffer of its own. */
export function unpack({ dimensions, data }: PackedVectors): Float32Array[] {
  const bytes = Buffer.from(data, "base64");
  if (bytes.length === 0) return [];

  const count = bytes.length / (dimensions * BYTES);
  if (!Number.isInteger(count)) throw new Error(`${bytes.length} bytes are not vectors of ${dimensions} dimensions.`);

  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return Array.from({ length: count }, (_, row) => {
    const vector = new Float32Array(dimensions);
    for (let at = 0; at < dimensions; at++) vector[at] = view.getFloat32((row * dimensions + at) * BYTES, true);
    return vector;
  });
}
