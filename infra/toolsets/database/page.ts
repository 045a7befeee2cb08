import type { Json, JsonObject } from "../../../events/json.ts";
import type { Limits } from "./config.ts";

/** The rows of one result, as far as they fit. */
export class Page {
  readonly limits: Limits;
  readonly rows: Json[] = [];
  #bytes = 0;
  #exceeded: "rows" | "bytes" | undefined;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  get exceeded(): "rows" | "bytes" | undefined {
    return this.#exceeded;
  }

  /** Once one row is left out, so is every later one. */
  add(row: Json): void {
    if (this.rows.length === this.limits.rows) this.cut("rows");
    if (this.#exceeded) return;

    this.#bytes += Buffer.byteLength(JSON.stringify(row)) + 1;
    if (this.#bytes > this.limits.bytes) this.cut("bytes");
    else this.rows.push(row);
  }

  cut(limit: "rows" | "bytes"): void {
    this.#exceeded ??= limit;
  }

  /** `noun` is both the key of the rows and the word for them. */
  result(noun: string): JsonObject {
    if (!this.#exceeded) return { [noun]: this.rows };

    const why = {
      rows: "There are more. Narrow the query, or ask for the rest in pages.",
      bytes: `The next would pass the limit of ${this.limits.bytes} bytes. Ask for fewer fields, or part of a long value.`,
    };
    return { [noun]: this.rows, note: `Cut after ${this.rows.length} of the ${noun}. ${why[this.#exceeded]}` };
  }
}
