/** What came of one seed. */
export interface Result {
  seed: number;
  failure?: string;
  /** Commits, takeovers, each fault, and `kind K` and `part P` for what it covered. */
  counts: Record<string, number>;
  /** Stands for its whole history. */
  print: string;
  /** In milliseconds, and in bytes at its end. */
  cpu: number;
  memory: number;
}

export type Range = [first: number, last: number];

/** `17`, or `1-5000`. */
export function rangeOf(text: string): Range {
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  if (!(Number(first) <= Number(last)))
    throw new Error(`"${text}" is no seed or range of seeds, such as 17 or 1-5000.`);
  return [Number(first), Number(last)];
}

export function failureLine({ seed, failure }: Result) {
  return `Seed ${seed} failed: ${failure}\n  Reproduce it with: npm run simulate -- ${seed}`;
}
