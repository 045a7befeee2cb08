import type { Failure } from "../../events/failure.ts";
import { CANCELLED } from "../../infra/models/port.ts";

/** One text of an order. */
export interface Item {
  order: Order;
  index: number;
  text: string;
}

/** What became of an order. It may have used tokens though it failed. */
export interface Delivery {
  vectors: Float32Array[];
  tokens: number;
  /** The service may have billed more than `tokens`. */
  isUncounted: boolean;
  error?: Failure;
}

/** One caller's texts, which may travel in several batches, beside those of other callers. */
export class Order {
  readonly items: Item[];
  readonly delivery: Promise<Delivery>;
  readonly #sofar: Delivery = { vectors: [], tokens: 0, isUncounted: false };
  #deliver: (delivery: Delivery) => void = () => {};
  #missing: number;
  #inFlight = 0;

  /** There must be a text. */
  constructor(texts: string[]) {
    this.items = texts.map((text, index) => ({ order: this, index, text }));
    this.#missing = texts.length;
    this.delivery = new Promise((resolve) => {
      this.#deliver = resolve;
    });
  }

  /** Once it has failed, the rest of its texts are not worth sending. */
  get isWanted(): boolean {
    return this.#sofar.error === undefined;
  }

  /** One of its texts is being sent. */
  depart(): void {
    this.#inFlight++;
  }

  /** That request has ended, with or without a vector. */
  charge(tokens: number, isCounted: boolean): void {
    this.#inFlight--;
    this.#sofar.tokens += tokens;
    this.#sofar.isUncounted ||= !isCounted;
    this.#check();
  }

  fill(index: number, vector: Float32Array): void {
    this.#sofar.vectors[index] = vector;
    this.#missing--;
    this.#check();
  }

  /** It ends when its texts in flight are back, so that their cost is known. */
  fail(error: Failure): void {
    this.#sofar.error ??= error;
    this.#check();
  }

  /** It ends now. */
  cancel(): void {
    this.#sofar.error = CANCELLED;
    this.#deliver({ ...this.#sofar, isUncounted: this.#sofar.isUncounted || this.#inFlight > 0 });
  }

  #check(): void {
    if (this.#inFlight === 0 && (this.#missing === 0 || !this.isWanted)) this.#deliver({ ...this.#sofar });
  }
}

export function ordersIn(items: Item[]): Order[] {
  return [...new Set(items.map(({ order }) => order))];
}

export function wanted(items: Item[]): Item[] {
  return items.filter(({ order }) => order.isWanted);
}
