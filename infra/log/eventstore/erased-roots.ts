import { jsonEvent } from "@eventstore/db-client";
import { rootOf } from "../../../events/address.ts";
import type { Connection } from "./connection.ts";
import type { Names } from "./names.ts";

/**
 * The roots that have been erased, as one stream that every process follows. `$all` goes on showing their commits
 * until the server is scavenged, and the server cannot refuse a stream because of another.
 */
export class ErasedRoots {
  readonly #connection: Connection;
  readonly #stream: string;
  readonly #roots = new Set<string>();
  #length = 0;

  constructor(connection: Connection, names: Names) {
    this.#connection = connection;
    this.#stream = names.erased;
  }

  /** As of the last `refresh`. */
  covers(stream: string): boolean {
    return this.#roots.has(rootOf(stream));
  }

  refresh(): Promise<void> {
    return this.#connection.scanStream(this.#stream, this.#length, ({ data, revision }) => {
      this.#roots.add((data as { root: string }).root);
      this.#length = Math.max(this.#length, Number(revision) + 1);
      return true;
    });
  }

  async add(root: string): Promise<void> {
    for (await this.refresh(); !this.#roots.has(root); await this.refresh()) {
      await this.#connection.append(this.#stream, this.#length, [jsonEvent({ type: "troupe.listed", data: { root } })]);
    }
  }
}
