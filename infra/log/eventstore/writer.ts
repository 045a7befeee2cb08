import { rootOf } from "../../../events/address.ts";
import { type Commit, type Position, versionBefore } from "../../../events/commit.ts";
import type { Appended, Blobs } from "../port.ts";
import type { BlobStore } from "./blobs.ts";
import type { Connection } from "./connection.ts";
import { unknownFate } from "./failures.ts";
import type { Names } from "./names.ts";
import { positionOf, positionOfEvent } from "./positions.ts";
import { encode } from "./records.ts";

export class Writer {
  readonly #connection: Connection;
  readonly #names: Names;
  readonly #blobs: BlobStore;

  constructor(connection: Connection, names: Names, blobs: BlobStore) {
    this.#connection = connection;
    this.#names = names;
    this.#blobs = blobs;
  }

  /** Blobs go first, so that no reader meets a commit without them. The server itself knows a resent commit. */
  async append(commit: Commit, blobs: Blobs): Promise<Appended> {
    const { records, spill } = encode(commit);
    const stream = this.#names.stream(commit.stream);

    for (const [hash, text] of spill ? [...blobs, spill] : blobs) {
      await this.#blobs.put(rootOf(commit.stream), hash, text);
    }

    const result = await this.#connection.append(stream, versionBefore(commit), records);
    if (!result) return { ok: false };

    const position = result.position ? positionOf(result.position) : await this.#lookUp(stream, commit.version);
    return { ok: true, position };
  }

  /** The answer to a resent append may lack its position. The commit is stored, so no failure here is a `Problem`. */
  async #lookUp(stream: string, version: number): Promise<Position> {
    try {
      const [last] = await this.#connection.readStream(stream, version - 1, 1);
      if (!last) throw new Error("it cannot be read back yet");
      return positionOfEvent(last);
    } catch (error) {
      throw unknownFate(error, this.#connection.shown);
    }
  }
}
