// A value becomes JSON where JSON holds it exactly. Otherwise it stays in PostgreSQL's own text, which can be sent back.
import pg from "pg";
import type { Json } from "../../../events/json.ts";
import { floatOf, integerOf } from "../sql/rows.ts";

type Parse = (text: string) => Json;

/** Whatever the server's defaults are. */
export const FORMATS = `
  SET LOCAL DateStyle = ISO;
  SET LOCAL IntervalStyle = iso_8601;
  SET LOCAL bytea_output = hex;
  SET LOCAL extra_float_digits = 3;`;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** The ids of some types, and of their arrays. */
const TYPES: [parse: Parse, types: number[], arrays: number[]][] = [
  [(text) => text === "t", [16], [1000]],
  [integerOf, [20, 21, 23], [1016, 1005, 1007]],
  [floatOf, [700, 701], [1021, 1022]],
  [jsonOf, [114, 3802], [199, 3807]],
  // text, varchar, name, numeric, uuid, date, timestamp and timestamptz
  [String, [], [1009, 1015, 1003, 1231, 2951, 1182, 1115, 1185]],
];

/** The driver's declarations are of a later version of this parser. */
const arrays = pg.types.arrayParser as unknown as { create(text: string, parse: Parse): { parse(): Json[] } };

export function cellOf(text: string | null, type: number): Json {
  if (text === null) return null;

  for (const [parse, types, arrayTypes] of TYPES) {
    if (types.includes(type)) return parse(text);
    // One that starts with its bounds would lose them.
    if (arrayTypes.includes(type) && text.startsWith("{")) return arrays.create(text, parse).parse();
  }
  return text;
}

/** A number that JavaScript would round becomes text. */
function jsonOf(text: string): Json {
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isExact(token) ? token : `"${token}"`)));
}

function isExact(token: string): boolean {
  if (token.startsWith('"')) return true;

  const number = Number(token);
  if (!Number.isFinite(number) || Math.abs(number) > Number.MAX_SAFE_INTEGER) return false;
  return digitsOf(token) === digitsOf(String(number));
}

function digitsOf(number: string): string {
  return /[1-9](?:\d*[1-9])?/.exec(number.replace(/e.*|\./gi, ""))?.[0] ?? "";
}
