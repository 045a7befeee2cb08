import { rootOf } from "../../../events/address.ts";
import { type Commit, type Position, versionBefore } from "../../../events/commit.ts";
import type { Appended, Blobs } from "../port.ts";
import { Erased } from "../port.ts";
import type { BlobStore } from "./blobs.ts";
import type { Connection } from "./connection.ts";
import type { ErasedRoots } from "./erased-roots.ts";
import type { Eraser } from "./eraser.ts";
import { unknownFate } from "./failures.ts";
import type { Names } from "./names.ts";
import { positionOf, positionOfEvent } from "./positions.ts";
import { encode } from "./records.ts";

export class Writer {
  readonly #connection: Connection;
  readonly #names: Names;
  readonly #blobs: BlobStore;
  readonly #erased: ErasedRoots;
  readonly #eraser: Eraser;

  constructor(connection: Connection, names: Names, blobs: BlobStore, erased: ErasedRoots, eraser: Eraser) {
    this.#erased = erased;
    this.#eraser = eraser;
    this.#connection = connection;
    this.#names = names;
    this.#blobs = blobs;
  }

  /** Blobs go first, so that no reader meets a commit without them. The server itself knows a resent commit. */
  async append(commit: Commit, blobs: Blobs): Promise<Appended> {
    if (this.#erased.covers(commit.stream)) throw new Erased(commit.stream);

    const { records, spill } = encode(commit);
    const values = spill ? [...blobs, spill] : [...blobs];
    const stream = this.#names.stream(commit.stream);

    for (const [hash, text] of values) await this.#blobs.put(rootOf(commit.stream), hash, text);

    const result = await this.#connection.append(stream, versionBefore(commit), records);
    const isNewChild = versionBefore(commit) === 0 && commit.stream !== rootOf(commit.stream);
    if (!result || isNewChild) await this.#takeBackIfErased(commit, values);
    if (!result) return { ok: false };

    const position = result.position ? positionOf(result.position) : await this.#lookUp(stream, commit.version);
    return { ok: true, position };
  }

  /** An erased stream has another length, but nothing stops a new stream or a blob. So they are looked at afterwards. */
  async #takeBackIfErased({ stream }: Commit, blobs: [hash: string, text: string][]): Promise<void> {
    const root = rootOf(stream);

    try {
      await this.#erased.refresh();
      if (!this.#erased.covers(root)) return;

      for (const [hash] of blobs) await this.#eraser.blank(this.#names.blob(root, hash));
      if (stream !== root) await this.#eraser.blank(this.#names.stream(stream));
    } catch (error) {
      throw unknownFate(error, this.#connection.shown);
    }
    throw new Erased(root);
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
