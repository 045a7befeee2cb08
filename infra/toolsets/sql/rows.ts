import type { Json, JsonObject } from "../../../events/json.ts";

/** Makes rows into objects. A join may give one name twice, so the second `id` becomes `id_2`. */
export function rowMaker(columns: string[]): (cells: Json[]) => JsonObject {
  const taken = new Set(columns);

  const names = columns.map((column, at) => {
    if (columns.indexOf(column) === at) return column;

    let count = 2;
    while (taken.has(`${column}_${count}`)) count++;
    taken.add(`${column}_${count}`);
    return `${column}_${count}`;
  });

  return (cells) => Object.fromEntries(names.map((name, at) => [name, cells[at] ?? null]));
}

export function integerOf(value: string | bigint): Json {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

/** JSON has neither infinity nor NaN. */
export function floatOf(value: string | number): Json {
  return Number.isFinite(Number(value)) ? Number(value) : String(value);
}
