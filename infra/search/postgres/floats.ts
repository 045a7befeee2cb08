// `real[]` in PostgreSQL's binary form: a header, and then each element's size and value. Decimals are far slower.

const REAL = 700;
const HEADER_BYTES = 20;

/** Vectors end to end, as one array. */
export class Floats {
  readonly #vectors: Float32Array[] = [];
  #count = 0;

  /** Gives its bounds in the array. */
  add(vector: Float32Array): { first: number; last: number } {
    const first = this.#count + 1;

    this.#vectors.push(vector);
    this.#count += vector.length;
    return { first, last: this.#count };
  }

  encoded(): Buffer {
    // One dimension, no nulls, the elements' type, their number, and the first subscript.
    const header = [1, 0, REAL, this.#count, 1];
    const view = new DataView(new ArrayBuffer(HEADER_BYTES + 8 * this.#count));
    let offset = HEADER_BYTES;

    for (const [index, field] of header.entries()) view.setInt32(4 * index, field);
    for (const vector of this.#vectors) {
      for (let index = 0; index < vector.length; index++, offset += 8) {
        view.setInt32(offset, 4);
        view.setFloat32(offset + 4, vector[index] ?? 0);
      }
    }
    return Buffer.from(view.buffer);
  }
}

export function vectorOf(encoded: Buffer): Float32Array {
  const vector = new Float32Array((encoded.length - HEADER_BYTES) / 8);
  return vector.map((_, index) => encoded.readFloatBE(HEADER_BYTES + 8 * index + 4));
}
