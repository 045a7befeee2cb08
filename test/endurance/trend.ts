/**
 * The medians of a series' middle and last thirds. The first is left out, while caches fill and code is compiled.
 */
export function trendOf(series: number[]): { middle: number; last: number } {
  const third = Math.floor(series.length / 3);
  if (third < 3) throw new Error(`${series.length} samples show no trend. Soak for longer.`);

  return { middle: median(series.slice(-2 * third, -third)), last: median(series.slice(-third)) };
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}
