// What goes into a user's query, and what comes out.
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import type { Answer, Cell, Limits, ViewSchema } from "../../infra/views/port.ts";
import { isDraft } from "../projections/drafts.ts";

export type SqlRow = Record<string, Cell>;

/** `columns` names them in order, even if there is no row. It is not enumerable. */
export type SqlRows = SqlRow[] & { readonly columns: string[] };

export const LIMITS: Limits = { rows: 100_000, bytes: 64 * 2 ** 20, milliseconds: 10_000 };

const LONGEST = 100_000;
const Text = z.string().max(LONGEST);
const Value = z.union([Text, z.number(), z.boolean(), z.null()], "must be text, a number, a boolean or null");
const Question = z.object({ query: Text, values: z.array(Value).max(1000) });

/** Blanks, comments and brackets may come first. */
const READS = /^(?:[\s(]|--[^\n]*\n|\/\*(?:(?!\*\/).)*\*\/)*(?:select|with|values)\b/is;

/** It is the database that keeps a query from writing. This only says so more plainly. */
export function checkedSql(text: string, given: unknown[]): { query: string; values: Cell[] } {
  const question = parsed(Question, { query: text, values: given }, "sql");

  if (text.includes("\0")) throw new Problem("invalid", "The query holds a NUL character. Take it out.");
  if (text.trim() === "" || READS.test(text)) return question;

  throw new Problem("invalid", "The views can only be read. Begin the query with SELECT or WITH.");
}

export function rowsOf({ columns, rows }: Answer): SqlRows {
  const twice = columns.find((name, at) => columns.indexOf(name) !== at);
  if (twice !== undefined) throw new Problem("invalid", `The query has two columns "${twice}". Rename one with AS.`);

  const objects = rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at] ?? null])));
  return Object.defineProperty(objects, "columns", { value: columns }) as SqlRows;
}

/** A row for each column of each table. */
export function catalogueOf(schemas: ViewSchema[]): Answer {
  const rows = schemas.filter((schema) => !isDraft(schema)).flatMap(columnsIn);
  return { columns: ["view", "table", "column", "type"], rows };
}

function columnsIn({ name: view, tables, gatherings }: ViewSchema): Cell[][] {
  const gathered = gatherings.map(({ name, table, column }) => ({
    name,
    columns: { ...tables.find((base) => base.name === table)?.columns, [column]: "json" },
  }));

  return [...tables, ...gathered].flatMap(({ name, columns }) =>
    Object.entries({ id: "text", ...columns }).map(([column, type]) => [view, name, column, type]),
  );
}
