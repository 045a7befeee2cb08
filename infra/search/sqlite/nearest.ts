// Exact search: every vector of the shelf that passes the filter is compared.
import type { Hit, Scope } from "../port.ts";
import { isComparable, limitOf, quoted, type RefRow, refOf } from "../rows.ts";
import type { Connection } from "./connection.ts";
import { needExtension } from "./extension.ts";
import { packOf, type Shelf } from "./shelves.ts";
import { COLLECTION, FILTERED, filterValues } from "./tables.ts";

/** The most neighbours that a sqlite-vec table finds by itself. */
const MOST_NEIGHBOURS = 4096;

const FILTERED_VECTORS = `
  SELECT vectors.id FROM passages CROSS JOIN vectors ON vectors.key = passages.key AND shelf = @shelf
  WHERE entry IN filtered`;

export function nearest(connection: Connection, vector: Float32Array, space: string, scope: Scope): Hit[] {
  needExtension(connection);

  const [collection, filter, limit] = [quoted(scope.collection), filterValues(scope), limitOf(scope)];
  const shelf = connection.get<Shelf>(
    `SELECT * FROM shelves WHERE collection = ${COLLECTION} AND space = @space AND dimensions = @dimensions`,
    { collection, space: quoted(space), dimensions: vector.length },
  );
  if (!shelf || limit === 0 || !isComparable(vector)) return [];

  // Each vector belongs to at least one passage, so `limit` of them are enough.
  const text = `
    WITH filtered AS MATERIALIZED (${filter ? FILTERED : "SELECT NULL"}),
    near AS MATERIALIZED (${neighbours(connection, shelf, limit, filter !== undefined)})
    SELECT source, place, 1 - distance AS score FROM near CROSS JOIN vectors USING (id)
    CROSS JOIN passages INDEXED BY passages_by_key ON passages.collection = ${COLLECTION} AND passages.key = vectors.key
    CROSS JOIN entries ON entries.id = entry
    ${filter ? "WHERE +entry IN filtered" : ""} ORDER BY distance, source, place LIMIT @limit`;

  const values = { collection, shelf: shelf.id, vector, limit: BigInt(limit), ...filter };
  return connection.all<RefRow & { score: number }>(text, values).map((row) => ({ ...refOf(row), score: row.score }));
}

function neighbours(connection: Connection, shelf: Shelf, limit: number, isFiltered: boolean): string {
  const measured = "SELECT rowid AS id, vec_distance_cosine(vector, @vector) AS distance";
  const within = (id: string): string => (isFiltered ? `AND ${id} IN (${FILTERED_VECTORS})` : "");
  const best = `${within("+rowid")} ORDER BY distance LIMIT @limit`;

  if (!shelf.isPacked) return `${measured} FROM vectors WHERE shelf = @shelf ${best}`;

  const pack = packOf(connection, shelf);
  if (limit > MOST_NEIGHBOURS) return `${measured} FROM ${pack} WHERE true ${best}`;
  return `SELECT rowid AS id, distance FROM ${pack} WHERE vector MATCH @vector AND k = @limit ${within("rowid")}`;
}
