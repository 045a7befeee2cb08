import { readFileSync } from "node:fs";

/** A piece of the product that keeps a promise, and how to take it out. */
export interface Guard {
  rule: string;
  file: string;
  /** It must occur once in the file. */
  text: string;
  without: string;
  /** The file of tests that must notice. Otherwise the simulation must. */
  test?: string;
}

/** The source of its file with a guard taken out. It throws unless the guard is there, once. */
export function sourceWithout({ rule, file, text, without }: Guard) {
  const pieces = readFileSync(file, "utf8").split(text);

  if (pieces.length !== 2) {
    throw new Error(`${file} has \`${text}\` ${pieces.length - 1} times. Mend "${rule}" in test/guards/guards.ts.`);
  }
  return pieces.join(without);
}
