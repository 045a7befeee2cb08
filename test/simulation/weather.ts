// Each seed has its own mix of faults. Some faults hide others, so a few are always left out and a few are severe.
import type { Random } from "./random.ts";

/** The usual chance of each fault, wherever it could happen. */
const RATES = {
  "lost append": 0.03,
  "lost acknowledgement": 0.06,
  "refused append": 0.02,
  "failed read": 0.02,
  "lost notice": 0.1,
  "long delay": 0.04,
  "false suspicion": 0.1,
  "unnoticed death": 0.3,
  "unsent message": 0.02,
  "lost reply": 0.03,
  "repeated letter": 0.05,
  "repeated command": 0.3,
  "model failure": 0.05,
};

/** These befall a whole host. */
const STRIKES = ["crash", "crash", "freeze", "freeze", "drain", "clock jump"] as const;

export type Fault = keyof typeof RATES;
export const FAULTS = [...Object.keys(RATES), ...new Set(STRIKES)];

export function weatherOf(random: Random) {
  const rates = Object.entries(RATES).map(([fault, rate]) => [fault, rate * random.pick([0, 1, 1, 1, 3])]);

  return {
    rates: Object.fromEntries(rates) as Record<Fault, number>,
    strikes: [random.pick(STRIKES), ...STRIKES.filter(() => random.chance(0.6))],
    /** The chance that an append is followed by a strike, so that strikes fall where there is work. */
    strikeRate: random.pick([0.08, 0.15, 0.3]),
    hosts: random.pick([2, 3, 3]),
    /** The most that a host's clock is wrong by at its start, in milliseconds. */
    skew: random.pick([0, 200, 3000]),
    capacity: random.pick([1, 2, 1000, 1000]),
    /** On one machine a death is certain. Between machines it is only ever suspected. */
    death: random.pick(["dead", "suspect"] as const),
    /** Hosts share their views, except beside EventStoreDB. */
    sharesViews: random.chance(0.8),
    /** A priced model has budgets, and a free one needs none. */
    isPriced: random.chance(0.3),
  };
}

export type Weather = ReturnType<typeof weatherOf>;
