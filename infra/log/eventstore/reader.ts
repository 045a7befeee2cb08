import { idOf, rootOf } from "../../../events/address.ts";
import type { Commit, Logged, Position } from "../../../events/commit.ts";
import { ERASED } from "../port.ts";
import type { BlobStore } from "./blobs.ts";
import type { Connection } from "./connection.ts";
import type { ErasedRoots } from "./erased-roots.ts";
import { damaged } from "./failures.ts";
import type { Names } from "./names.ts";
import { type Found, Page } from "./page.ts";
import { later, positionOfEvent } from "./positions.ts";
import { decode, type Header } from "./records.ts";

/** Reads pages of commits, from one stream or from `$all`. */
export class Reader {
  readonly #connection: Connection;
  readonly #names: Names;
  readonly #blobs: BlobStore;
  readonly #erased: ErasedRoots;
  readonly #origin: Position;
  /** A stretch that holds only others' events, so that a reader who polls crosses it once. */
  #foreign: { after: Position; through: Position } | undefined;

  constructor(connection: Connection, names: Names, blobs: BlobStore, erased: ErasedRoots, origin: Position) {
    this.#connection = connection;
    this.#names = names;
    this.#blobs = blobs;
    this.#erased = erased;
    this.#origin = origin;
  }

  async stream(stream: string, afterVersion: number, throughVersion?: number): Promise<Logged[]> {
    const page = new Page();
    const count = throughVersion === undefined ? undefined : throughVersion - afterVersion;

    await this.#connection.scanStream(this.#names.stream(stream), afterVersion, (record) => page.add(record), count);
    for (const found of page.found) checkNumbering(found);
    return this.#commitsOf(page.found);
  }

  async all(after: Position, isInclusive: boolean): Promise<Logged[]> {
    const page = new Page();
    const known = !isInclusive && this.#foreign?.after === after ? this.#foreign.through : after;
    let through = later(known, this.#origin);
    let hasMetOurs = false;

    await this.#connection.scanAll(through, (record) => {
      through = positionOfEvent(record);
      if (!record.streamId.startsWith(this.#names.commits) || (through === after && !isInclusive)) return true;

      hasMetOurs = true;
      return page.add(record);
    });

    if (!hasMetOurs) this.#foreign = { after, through };
    const last = page.found.at(-1);
    if (!last) return [];

    await this.#erased.refresh();
    const kept = page.found.filter((found) => this.#isKept(found));
    return kept.length > 0 ? this.#commitsOf(kept) : this.all(last.position, false);
  }

  #isKept({ header, records }: Found): boolean {
    return !this.#erased.covers(header.commit.stream) || records.at(-1)?.type === ERASED;
  }

  async #commitsOf(found: Found[]): Promise<Logged[]> {
    const commits: Logged[] = [];
    for (const one of found) commits.push({ ...(await this.#commitOf(one)), position: one.position });
    return commits;
  }

  async #commitOf({ header, records }: Found): Promise<Commit> {
    const { commit, events, spill } = header;
    if (spill) return this.#spilled(header, spill);
    if (records.length >= events) return decode(header, records);

    const whole = await this.#connection.readStream(this.#names.stream(commit.stream), commit.version - events, events);
    if (whole.at(-1)?.id !== records.at(-1)?.id || whole.length < events) throw incomplete(header);
    return decode(header, whole);
  }

  async #spilled(header: Header, hash: string): Promise<Commit> {
    const text = await this.#blobs.get(rootOf(header.commit.stream), hash);
    if (text === undefined) throw incomplete(header);
    return JSON.parse(text);
  }
}

function incomplete({ commit }: Header): Error {
  return damaged(`part of version ${commit.version} of "${idOf(commit.stream)}" is missing`);
}

/** A stream that was soft-deleted takes a first commit again, but numbers its events on from the old ones. */
function checkNumbering({ header: { commit }, records }: Found): void {
  if (records.at(-1)?.revision === BigInt(commit.version - 1)) return;
  throw damaged(
    `version ${commit.version} of "${idOf(commit.stream)}" is out of place, as in a stream that was deleted`,
  );
}
