import { CsvError, parse } from "csv-parse/sync";
import { type Entry, passagesOfEntries } from "../passages/entries.ts";
import { countBreaks } from "../passages/lines.ts";
import type { Content } from "./content.ts";

/** Where two fit as well, the earlier wins: commas turn up inside cells far more often than the others. */
const DELIMITERS = ["\t", ";", ",", "|"];
/** Excel's way of naming the delimiter, on a line of its own. */
const HINT = /^"?sep=(.)"?[,;\t]*$/im;
const SAMPLE_ROWS = 30;

interface Row {
  cells: string[];
  line: number;
}

/** Undefined if it is no table: it has a single column or row, or a quotation that never ends. */
export function parseCsv(saved: string): Content | undefined {
  const hint = HINT.exec(saved.split("\n", 1)[0] as string);
  const text = saved.slice(hint?.[0].length);

  const delimiter = hint?.[1] ?? guessDelimiter(text);
  const rows = delimiter === undefined ? [] : rowsOf(text, delimiter);
  const header = headerIndex(rows);
  if (header < 0 || header === rows.length - 1) return undefined;

  return { format: "csv", passages: passagesOfEntries(entriesOf(rows, header)) };
}

function rowsOf(text: string, delimiter: string, most?: number): Row[] {
  const leniently = { relax_quotes: true, relax_column_count: true, skip_records_with_empty_values: true };
  const rows: Row[] = [];

  // What the parser tells of a row is far larger than the row, so only its line is kept.
  function keep(cells: string[], { lines }: { lines: number }): string[] {
    rows.push({ cells, line: lines - countBreaks(cells.join("")) });
    return cells;
  }

  try {
    parse(text, { ...leniently, delimiter, record_delimiter: "\n", to: most, on_record: keep });
    return rows;
  } catch (error) {
    if (error instanceof CsvError) return [];
    throw error;
  }
}

/** The one that splits the most rows, and among those, into the same number of cells. */
function guessDelimiter(text: string): string | undefined {
  const fits = DELIMITERS.filter((delimiter) => text.includes(delimiter)).map((delimiter) => {
    const widths = rowsOf(text, delimiter, SAMPLE_ROWS).map(({ cells }) => cells.length);
    const split = widths.filter((width) => width > 1);
    const usual = commonest(split);

    return { delimiter, score: split.length + split.filter((width) => width === usual).length / SAMPLE_ROWS };
  });

  return fits.sort((a, b) => b.score - a.score)[0]?.delimiter;
}

function commonest(numbers: number[]): number {
  const count = (number: number): number => numbers.filter((other) => other === number).length;
  return numbers.toSorted((a, b) => count(b) - count(a) || b - a)[0] ?? 0;
}

/** A title or a note above the header fills few of its cells. */
function headerIndex(rows: Row[]): number {
  const filled = rows.slice(0, SAMPLE_ROWS).map(({ cells }) => cells.filter((cell) => cell.trim() !== "").length);
  const usual = commonest(filled.filter((count) => count > 1));

  // The corner above a column of row names is often blank.
  const isCorner = usual === 2 && rows[0]?.cells.length === 2 && rows[0].cells[0] === "";
  return isCorner ? 0 : filled.findIndex((count) => count > 1 && count > usual / 2);
}

function* entriesOf(rows: Row[], header: number): Generator<Entry> {
  const { cells: names } = rows[header] as Row;

  for (const [index, row] of rows.entries()) {
    if (index < header) yield* cellsOf(row, () => "");
    if (index > header) yield* cellsOf(row, (column) => names[column]?.trim() || `column ${column + 1}`);
  }
}

function* cellsOf({ cells, line }: Row, nameOf: (column: number) => string): Generator<Entry> {
  let first = line;
  let rank = 0;

  for (const [column, cell] of cells.entries()) {
    const last = first + countBreaks(cell);

    if (cell.trim() !== "") {
      yield { name: nameOf(column), value: cell.trim(), lines: [first, last], rank };
      rank = 1;
    }
    first = last;
  }
}
