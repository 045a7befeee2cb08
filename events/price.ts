import { z } from "zod";
import type { Usage } from "./model.ts";

const MILLION = 1_000_000;

const Tier = z.object({
  above: z.number().describe("It applies to a request with more input tokens than this."),
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
});
export type Tier = z.infer<typeof Tier>;

export const Price = z.array(Tier).describe("Dollars for a million tokens, lowest tier first. Empty if it is free.");
export type Price = z.infer<typeof Price>;

/** Thinking is part of the output, and cached tokens are part of the input. */
export function costOf(price: Price, { input, output, cacheRead = 0, cacheWrite = 0 }: Usage): number {
  const tier = price.findLast(({ above }) => input > above) ?? price[0];
  if (!tier) return 0;

  const fresh = Math.max(0, input - cacheRead - cacheWrite);
  return (
    (fresh * tier.input + cacheRead * tier.cacheRead + cacheWrite * tier.cacheWrite + output * tier.output) / MILLION
  );
}

/** The most that a request of up to so many tokens can cost: to read, and for each token that it writes. */
export function worstCase(price: Price, mostInput: number): { reading: number; eachWritten: number } {
  const tiers = price.filter(({ above }) => mostInput > above);
  const highest = (rates: number[]): number => Math.max(0, ...rates) / MILLION;

  return {
    reading: mostInput * highest(tiers.flatMap(({ input, cacheRead, cacheWrite }) => [input, cacheRead, cacheWrite])),
    eachWritten: highest(tiers.map(({ output }) => output)),
  };
}
