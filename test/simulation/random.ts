/** A seeded source of chance: a counter, of which each value is scrambled. */
export class Random {
  readonly #key: number;
  #count = 0;

  constructor(seed: number) {
    this.#key = scrambled(seed);
  }

  /** The key goes in twice, or every seed would give the same sequence from another place. */
  next() {
    return scrambled(scrambled(++this.#count + this.#key) ^ this.#key) / 2 ** 32;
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

function scrambled(value: number) {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return (twice ^ (twice >>> 16)) >>> 0;
}
