/** A seeded source of chance: a linear congruential generator, of which only the high bits are used. */
export class Random {
  #state: bigint;

  constructor(seed: number) {
    this.#state = BigInt(seed) * 7919n + 1n;
    this.next();
  }

  next() {
    this.#state = BigInt.asUintN(64, this.#state * 6364136223846793005n + 1442695040888963407n);
    return Number(this.#state >> 32n) / 2 ** 32;
  }

  chance(probability: number) {
    return this.next() < probability;
  }

  below(limit: number) {
    return Math.floor(this.next() * limit);
  }

  pick<Item>(items: readonly Item[]) {
    return items[this.below(items.length)] as Item;
  }
}
