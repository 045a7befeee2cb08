import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { rootOf } from "../../../events/address.ts";
import { type Commit, versionBefore } from "../../../events/commit.ts";
import type { Database } from "../../postgres/database.ts";
import { storedText } from "../../postgres/text.ts";
import type { Appended, Blobs } from "../port.ts";
import { bodyOf, positionOf, type Row } from "../rows.ts";
import { keyOf, longNameOf } from "./schema.ts";

/** A batch ends with the commit that reaches either of these. Other hosts wait while it is written. */
const BATCH = { commits: 500, characters: 4 * 1024 * 1024 };

const APPEND = "CALL troupe.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)";

export type Heading = Omit<Row, "body">;

interface Waiting {
  commit: Commit;
  body: string;
  blobs: Blobs;
  resolve(result: Appended): void;
  reject(error: unknown): void;
}

/** Group commit: all that is appended in one turn, or while a batch is under way, shares one round trip and fsync. */
export class Writer {
  /** What its notifications carry, so that its own process can ignore them. */
  readonly id = randomUUID();
  readonly #database: Database;
  readonly #onWritten: (headings: Heading[]) => void;
  readonly #waiting: Waiting[] = [];
  #draining: Promise<void> | undefined;

  constructor(database: Database, onWritten: (headings: Heading[]) => void) {
    this.#database = database;
    this.#onWritten = onWritten;
  }

  append(commit: Commit, blobs: Blobs): Promise<Appended> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ commit, body: bodyOf(commit), blobs, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async close(): Promise<void> {
    await this.#draining;
    await this.#database.close();
  }

  async #drain(): Promise<void> {
    // Those whom one batch answers get a turn to join the next.
    for (await setImmediate(); this.#waiting.length > 0; await setImmediate()) await this.#write(this.#nextBatch());
    this.#draining = undefined;
  }

  #nextBatch(): Waiting[] {
    let [commits, characters] = [0, 0];

    for (const { body, blobs } of this.#waiting) {
      characters += body.length;
      for (const text of blobs.values()) characters += text.length;
      if (++commits === BATCH.commits || characters > BATCH.characters) break;
    }
    return this.#waiting.splice(0, commits);
  }

  async #write(batch: Waiting[]): Promise<void> {
    try {
      const [row] = await this.#database.write<{ positions: string }>(APPEND, [this.id, ...columnsOf(batch)]);
      const positions = row?.positions.split(",").map(Number) ?? [];

      const headings = batch.flatMap((item, index) => answer(item, positions[index] ?? 0));
      queueMicrotask(() => this.#onWritten(headings));
    } catch (error) {
      for (const item of batch) item.reject(error);
    }
  }
}

function answer({ commit, resolve }: Waiting, position: number): Heading[] {
  resolve(position === 0 ? { ok: false } : { ok: true, position: positionOf(position) });

  const { stream, version, kind, owner = null, wake } = commit;
  return position === 0 ? [] : [{ position, stream, version, kind, owner, idle: wake !== 0 }];
}

function columnsOf(batch: Waiting[]): unknown[] {
  const column = (value: (commit: Commit) => unknown): unknown[] => batch.map(({ commit }) => value(commit));
  const blobs = batch.flatMap((item, index) => [...item.blobs].map(([hash, text]) => ({ index, hash, text })));

  return [
    column(({ id }) => storedText(id)),
    column(({ stream }) => keyOf(rootOf(stream))),
    column(({ stream }) => keyOf(stream)),
    column(({ stream }) => longNameOf(stream)),
    column(versionBefore),
    column(({ version }) => version),
    column(({ kind }) => storedText(kind)),
    column(({ owner }) => owner && storedText(owner)),
    column(({ wake }) => wake !== 0),
    // An array would need each quote escaped. `JSON.stringify` leaves no line break, and nothing that text cannot hold.
    batch.map(({ body }) => body).join("\n"),
    blobs.map(({ index }) => index + 1),
    blobs.map(({ hash }) => keyOf(hash)),
    blobs.map(({ text }) => storedText(text)),
  ];
}
