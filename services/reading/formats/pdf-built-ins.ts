// What PDF.js uses to get at text, and Node 20 lacks. It is written for the version of unpdf that package.json pins.

type Test = (value: unknown) => unknown;

const ITERATOR_METHODS = {
  *filter(this: Iterable<unknown>, test: Test): Generator<unknown> {
    for (const value of this) if (test(value)) yield value;
  },

  find(this: Iterable<unknown>, test: Test): unknown {
    return Array.from(this).find(test);
  },

  some(this: Iterable<unknown>, test: Test): boolean {
    return Array.from(this).some(test);
  },

  toArray(this: Iterable<unknown>): unknown[] {
    return Array.from(this);
  },
};

const BUFFER_METHODS = {
  transferToFixedLength(this: ArrayBuffer, length: number): ArrayBuffer {
    return this.slice(0, length);
  },
};

/** Only for a parser's thread, whose globals are its own. */
export function supplyBuiltIns(): void {
  const prototype: object = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

  supply(globalThis, { Iterator: { prototype } });
  supply(prototype, ITERATOR_METHODS);
  supply(ArrayBuffer.prototype, BUFFER_METHODS);
}

function supply(target: object, members: object): void {
  for (const [name, value] of Object.entries(members)) {
    if (!(name in target)) Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}
