// Taking a figure several times, and showing it.

export const REPEATS = Number(process.env.REPEATS ?? 5);

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const rounded = (value: number, digits: number) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** The median, and the range. */
export function shown(values: number[], digits: number) {
  const [middle, least, most] = [median(values), Math.min(...values), Math.max(...values)];
  return `${rounded(middle, digits)} (${rounded(least, digits)}–${rounded(most, digits)})`;
}

/** Takes each measurement in turn, again and again, so that a slow minute falls on all alike. */
export async function interleaved<Result>(measurements: Record<string, () => Promise<Result>>) {
  const results = Object.fromEntries(Object.keys(measurements).map((name): [string, Result[]] => [name, []]));

  for (let round = 0; round < REPEATS; round++) {
    for (const [name, measure] of Object.entries(measurements)) results[name].push(await measure());
  }
  return results;
}

export function print(title: string, digits: number, results: Record<string, number[]>) {
  console.log(`\n${title}`);
  for (const [name, values] of Object.entries(results)) console.log(`  ${name.padEnd(28)}${shown(values, digits)}`);
}

/** With no arguments, every part is wanted. */
export const isWanted = (part: string) => process.argv.length < 3 || process.argv.includes(part);

export async function seconds(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}
