import { binaryEvent } from "@eventstore/db-client";
import type { Connection } from "./connection.ts";
import { damaged, harmlessFailure } from "./failures.ts";
import { type Names, uuidOf } from "./names.ts";

const CHUNK_BYTES = 512 * 1024;

/** Each blob is a stream of chunks. Their ids are fixed, so writers may race, or finish what another began. */
export class BlobStore {
  readonly #connection: Connection;
  readonly #names: Names;

  constructor(connection: Connection, names: Names) {
    this.#connection = connection;
    this.#names = names;
  }

  /** Every failure is a `Problem`: a blob that no commit names is as good as unwritten. */
  async put(root: string, hash: string, text: string): Promise<void> {
    const stream = this.#names.blob(root, hash);
    const bytes = Buffer.from(text);
    const chunks = Math.max(1, Math.ceil(bytes.length / CHUNK_BYTES));

    for (let index = 0; index < chunks; index++) {
      const data = new Uint8Array(bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES));
      const chunk = binaryEvent({ id: uuidOf(stream, index), type: "troupe.chunk", data, metadata: { chunks, root } });

      const result = await this.#connection.append(stream, index, [chunk]).catch((error) => {
        throw harmlessFailure(error.cause ?? error, this.#connection.shown);
      });
      if (!result) throw damaged(`${stream} holds something other than its blob`);
    }
  }

  /** A blob that lacks its last chunks is not there yet. */
  async get(root: string, hash: string): Promise<string | undefined> {
    const records = await this.#connection.readStream(this.#names.blob(root, hash), 0);
    const metadata = records[0]?.metadata as { chunks?: number } | undefined;
    if (records.length !== metadata?.chunks) return undefined;

    return Buffer.concat(records.map(({ data }) => data as Uint8Array)).toString();
  }
}
