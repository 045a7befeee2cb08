import { describe, expect, it } from "vitest";
import { pack, unpack } from "../../services/models/vectors.ts";

describe("packed vectors", () => {
  it("are little-endian 32-bit floats in Base64", () => {
    expect(pack([Float32Array.of(1, -2)])).toEqual({ dimensions: 2, data: "AACAPwAAAMA=" });
  });

  it.each([0, 1, 3])("give back the %i that were packed", (count) => {
    const vectors = Array.from({ length: count }, (_, row) => Float32Array.of(row, 0.1, -1e-30));

    expect(unpack(pack(vectors))).toEqual(vectors);
  });

  it("refuse uneven lengths, and data that was cut", () => {
    expect(() => pack([Float32Array.of(1), Float32Array.of(1, 2)])).toThrow("differ in length");
    expect(() => unpack({ dimensions: 3, data: "AACAPwAAAMA=" })).toThrow("3 dimensions");
  });
});
