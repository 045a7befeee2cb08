import { tagged } from "../keyword/passage-terms.ts";
import type { Address, Entry, IndexChange } from "../port.ts";
import { entryRow, quoted, usableVectors } from "../rows.ts";
import type { Connection } from "./connection.ts";
import { dropOrphans, dropShelves, shelve } from "./shelves.ts";
import { fenced } from "./tables.ts";

interface Indexed {
  collection: number;
  terms: string;
}

/** The changes of one transaction. FTS5 hears of them last, as it writes a segment whenever it is interrupted. */
export class Changes {
  readonly #connection: Connection;
  /** Both by the passage's id. */
  readonly #added = new Map<number, Indexed>();
  readonly #removed = new Map<number, Indexed>();

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  get hasRemovedText(): boolean {
    return this.#removed.size > 0;
  }

  make(changes: IndexChange[]): void {
    for (const change of changes) this.#make(change);

    if (this.#isRewritingCheaper()) this.#unlistByRewriting();
    else this.#unlist();

    for (const [id, passage] of this.#added) {
      this.#connection.run("INSERT INTO postings (rowid, terms) VALUES (?, ?)", id, textOf(passage));
    }
  }

  /** Cutting passages out of their lists and rewriting all the lists both leave no trace. The bound is measured. */
  #isRewritingCheaper(): boolean {
    const text = "SELECT total(passages) AS held FROM collections";
    const { size } = this.#removed;
    return size > 0 && size > Math.sqrt(this.#connection.get<{ held: number }>(text)?.held ?? 0) / 2;
  }

  #unlist(): void {
    const text = "INSERT INTO postings (postings, rowid, terms) VALUES ('delete', ?, ?)";

    for (const [id, passage] of [...this.#removed].sort(([a], [b]) => a - b)) {
      this.#connection.run(text, id, textOf(passage));
    }
  }

  #unlistByRewriting(): void {
    this.#connection.run("INSERT INTO postings (postings, rank) VALUES ('secure-delete', 0)");
    this.#unlist();
    this.#connection.run("INSERT INTO postings (postings) VALUES ('optimize')");
    this.#connection.run("INSERT INTO postings (postings, rank) VALUES ('secure-delete', 1)");
  }

  #make(change: IndexChange): void {
    const name = quoted(change.collection);
    const collection =
      this.#connection.get<{ id: number }>("SELECT id FROM collections WHERE name = ?", name)?.id ??
      this.#connection.run("INSERT INTO collections (name) VALUES (?)", name);

    if (change.type === "put" || change.type === "remove") {
      const keys = this.#remove(collection, change);
      if (change.type === "put") this.#add(collection, change);
      dropOrphans(this.#connection, collection, keys);
    }
    if (change.type === "vectors") shelve(this.#connection, collection, quoted(change.space), usableVectors(change));
    if (change.type === "adopt") this.#adopt(collection, change.space === undefined ? null : quoted(change.space));

    this.#forgetIfEmpty(collection);
  }

  #add(collection: number, entry: Entry): void {
    const { source, tags, about, passages } = entryRow(entry);
    if (passages.length === 0) return;

    const values = [collection, source, tags.map(fenced).join(""), about];
    const id = this.#connection.run("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", values);

    for (const { place, key, length, terms, passage } of passages) {
      const row = [collection, id, place, key, length, terms, passage];

      this.#added.set(this.#connection.run("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row), {
        collection,
        terms,
      });
      this.#count(collection, 1, length);
    }
  }

  /** Gives the keys that the entry had. */
  #remove(collection: number, { source }: Address): string[] {
    const text = "SELECT id FROM entries WHERE collection = ? AND source = ?";
    const entry = this.#connection.get<{ id: number }>(text, collection, quoted(source));
    if (!entry) return [];

    const passages = this.#connection.all<{ id: number; key: string; length: number; terms: string }>(
      "DELETE FROM passages WHERE entry = ? RETURNING id, key, length, terms",
      entry.id,
    );
    this.#connection.run("DELETE FROM entries WHERE id = ?", entry.id);

    for (const { id, length, terms } of passages) {
      if (!this.#added.delete(id)) this.#removed.set(id, { collection, terms });
      this.#count(collection, -1, -length);
    }
    return passages.map(({ key }) => key);
  }

  #adopt(collection: number, space: string | null): void {
    this.#connection.run("UPDATE collections SET space = ? WHERE id = ?", space, collection);
    dropShelves(this.#connection, collection, space);
  }

  #count(collection: number, passages: number, words: number): void {
    const text = "UPDATE collections SET passages = passages + ?, words = words + ? WHERE id = ?";
    this.#connection.run(text, passages, words, collection);
  }

  /** A collection's name may be a person's, and must not outlast what was known of them. */
  #forgetIfEmpty(collection: number): void {
    if (!this.#connection.get("SELECT 1 FROM collections WHERE id = ? AND passages = 0 AND space IS NULL", collection))
      return;

    dropShelves(this.#connection, collection, null);
    this.#connection.run("DELETE FROM collections WHERE id = ?", collection);
  }
}

function textOf({ collection, terms }: Indexed): string {
  const tag = tagged(collection, "");
  const plain = terms.replace(/\n+/g, " ").trim();

  return plain && tag + plain.replaceAll(" ", ` ${tag}`);
}
