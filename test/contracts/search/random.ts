/** The same numbers from 0 to 1 for the same seed, which must not be 0. */
export function randomNumbers(seed: number): () => number {
  let state = seed;

  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export function randomVector(random: () => number, dimensions: number): Float32Array {
  const vector = new Float32Array(dimensions).map(() => random() - 0.5);
  const length = Math.sqrt(vector.reduce((sum, component) => sum + component ** 2, 0));

  return vector.map((component) => component / length);
}
