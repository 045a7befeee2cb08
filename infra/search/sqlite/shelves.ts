// A shelf holds the vectors of one collection that have one space and one length. A small shelf keeps them in plain
// rows. A large one is packed into a sqlite-vec table, which is searched twice as fast but takes its room in blocks.
import type { Connection } from "./connection.ts";
import { hasExtension, needExtension } from "./extension.ts";

const PACKED_FROM = 500;
const BLOCK = 256;

export interface Shelf {
  id: number;
  dimensions: number;
  isPacked: number;
}

/** The name of a packed shelf's table, which is then ready for use. */
export function packOf(connection: Connection, { id }: Shelf): string {
  needExtension(connection);
  return `pack_${id}`;
}

/** Replaces any that the keys have in the space, and drops those for keys that the collection does not hold. */
export function shelve(
  connection: Connection,
  collection: number,
  space: string,
  vectors: Map<string, Float32Array>,
): void {
  const isHeld = (key: string): unknown =>
    connection.get("SELECT 1 FROM passages WHERE collection = ? AND key = ?", collection, key);
  const held = [...vectors].filter(([key]) => isHeld(key));
  const shelves = new Map<number, Shelf>();

  for (const shelf of shelvesOf(connection, collection)) {
    if (shelf.space === space) for (const [key] of held) takeOff(connection, shelf, key);
  }

  for (const [key, vector] of held) {
    const shelf = shelves.get(vector.length) ?? shelfFor(connection, collection, space, vector.length);
    shelves.set(vector.length, shelf);
    putOn(connection, shelf, key, vector);
  }

  for (const shelf of shelves.values()) packIfLarge(connection, shelf);
}

/** Drops the vectors of those keys that no passage of the collection has any more. */
export function dropOrphans(connection: Connection, collection: number, keys: string[]): void {
  const shelves = keys.length > 0 ? shelvesOf(connection, collection) : [];

  for (const key of keys) {
    if (connection.get("SELECT 1 FROM passages WHERE collection = ? AND key = ?", collection, key)) continue;
    for (const shelf of shelves) takeOff(connection, shelf, key);
  }
}

export function dropShelves(connection: Connection, collection: number, keptSpace: string | null): void {
  for (const shelf of shelvesOf(connection, collection)) {
    if (shelf.space === keptSpace) continue;

    if (shelf.isPacked) connection.database.exec(`DROP TABLE ${packOf(connection, shelf)}`);
    connection.run("DELETE FROM vectors WHERE shelf = ?", shelf.id);
    connection.run("DELETE FROM shelves WHERE id = ?", shelf.id);
  }
}

export function findVector(connection: Connection, space: string, key: string): Float32Array | undefined {
  const text = `
    SELECT shelves.*, vectors.id AS row, vector FROM vectors CROSS JOIN shelves ON shelves.id = shelf
    WHERE key = ? AND space = ? LIMIT 1`;
  const found = connection.get<Shelf & { row: number; vector: Buffer | null }>(text, key, space);

  const packed = found?.isPacked ? `SELECT vector FROM ${packOf(connection, found)} WHERE rowid = ?` : undefined;
  const bytes = packed ? connection.get<{ vector: Buffer }>(packed, found?.row)?.vector : found?.vector;
  return bytes ? new Float32Array(new Uint8Array(bytes).buffer) : undefined;
}

function shelvesOf(connection: Connection, collection: number): (Shelf & { space: string })[] {
  return connection.all("SELECT * FROM shelves WHERE collection = ?", collection);
}

function shelfFor(connection: Connection, collection: number, space: string, dimensions: number): Shelf {
  const values = [collection, space, dimensions];
  const known = connection.get<Shelf>(
    "SELECT * FROM shelves WHERE collection = ? AND space = ? AND dimensions = ?",
    values,
  );
  if (known) return known;

  const id = connection.run("INSERT INTO shelves (collection, space, dimensions) VALUES (?, ?, ?)", values);
  return { id, dimensions, isPacked: 0 };
}

function putOn(connection: Connection, shelf: Shelf, key: string, vector: Float32Array): void {
  const id = connection.run(
    "INSERT INTO vectors VALUES (NULL, ?, ?, ?)",
    shelf.id,
    key,
    shelf.isPacked ? null : vector,
  );
  if (!shelf.isPacked) return;

  // The driver binds a number as a float, which sqlite-vec refuses for an id.
  connection.run(`INSERT INTO ${packOf(connection, shelf)} (rowid, vector) VALUES (?, ?)`, BigInt(id), vector);
}

function takeOff(connection: Connection, shelf: Shelf, key: string): void {
  const row = connection.get<{ id: number }>("SELECT id FROM vectors WHERE key = ? AND shelf = ?", key, shelf.id);
  if (!row) return;

  connection.run("DELETE FROM vectors WHERE id = ?", row.id);
  if (shelf.isPacked) connection.run(`DELETE FROM ${packOf(connection, shelf)} WHERE rowid = ?`, BigInt(row.id));
}

function packIfLarge(connection: Connection, shelf: Shelf): void {
  if (shelf.isPacked) return;

  const isLarge = connection.get(`SELECT 1 FROM vectors WHERE shelf = ? LIMIT 1 OFFSET ${PACKED_FROM}`, shelf.id);
  if (!isLarge || !hasExtension(connection)) return;

  const pack = packOf(connection, shelf);
  connection.database.exec(`
    CREATE VIRTUAL TABLE ${pack} USING vec0 (vector float[${shelf.dimensions}] distance_metric=cosine, chunk_size=${BLOCK});
    INSERT INTO ${pack} (rowid, vector) SELECT id, vector FROM vectors WHERE shelf = ${shelf.id};
    UPDATE vectors SET vector = NULL WHERE shelf = ${shelf.id};
    UPDATE shelves SET isPacked = 1 WHERE id = ${shelf.id};
  `);
}
