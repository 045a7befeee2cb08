// What was promised and what was done, kept outside Troupe. Any process may append to it.
import { appendFileSync, closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { Attempt } from "../simulation/attempts.ts";

export interface Acknowledged {
  type: "acknowledged";
  command: { type: string; to: string; id: string };
  position: string;
}

/** A payment is `RUN#N`. */
export interface Paid extends Attempt {
  type: "paid";
  payment: string;
}

export type Entry =
  | Acknowledged
  | Paid
  /** Its run has completed. */
  | { type: "owed"; payment: string }
  /** The client asked for it again, and has a receipt with this position. */
  | { type: "retried"; payment: string; position: string }
  | { type: "forgotten"; run: string };

export function writeDown(file: string, entry: Entry): void {
  appendFileSync(file, `${JSON.stringify(entry)}\n`);
}

export class Ledger {
  readonly file: string;
  readonly #entries: Entry[] = [];
  readonly #paid = new Set<string>();
  #bytesRead = 0;

  constructor(file: string) {
    this.file = file;
    appendFileSync(file, "");
  }

  write(entry: Entry): void {
    writeDown(this.file, entry);
  }

  get entries(): readonly Entry[] {
    this.#readOn();
    return this.#entries;
  }

  isPaid(payment: string): boolean {
    this.#readOn();
    return this.#paid.has(payment);
  }

  #readOn(): void {
    const descriptor = openSync(this.file, "r");
    const fresh = Buffer.alloc(fstatSync(descriptor).size - this.#bytesRead);
    readSync(descriptor, fresh, { position: this.#bytesRead });
    closeSync(descriptor);

    const whole = fresh.subarray(0, fresh.lastIndexOf("\n") + 1);
    this.#bytesRead += whole.length;

    for (const line of whole.toString().split("\n").slice(0, -1)) {
      const entry: Entry = JSON.parse(line);
      this.#entries.push(entry);
      if (entry.type === "paid") this.#paid.add(entry.payment);
    }
  }
}
