// The process that runs one query of a user's, on a connection that cannot write.
import { Worker } from "node:worker_threads";
import Sqlite from "better-sqlite3";
import type { Answer, Cell, Limits } from "./port.ts";

export interface Question {
  /** A file, or the bytes of a database that lives in memory. */
  source: string | Buffer;
  text: string;
  values: Cell[];
  limits: Limits;
}

export type Reply = Answer | { error: string } | { exceeded: keyof Limits };

/** The time is kept here, so that a query ends even if whoever asked has been killed. */
const ALARM = `setTimeout(() => process.kill(process.pid, "SIGALRM"), require("node:worker_threads").workerData);`;

/** What a cell is counted as, besides its text. */
const CELL_BYTES = 8;

function answer({ source, text, values, limits }: Question): Reply {
  const database = new Sqlite(source, { readonly: true });
  database.pragma("query_only = ON");

  const statement = database.prepare<unknown[], unknown[]>(text);
  if (!statement.reader || !statement.readonly) return { error: "the views can only be read" };

  const columns = statement.columns().map(({ name }) => name);
  const rows: Cell[][] = [];
  let bytes = 0;

  for (const found of bound(statement, values).raw().safeIntegers().iterate()) {
    for (const value of found) bytes += sizeOf(value);
    if (bytes > limits.bytes) return { exceeded: "bytes" };
    if (rows.push(found.map(cellOf)) > limits.rows) return { exceeded: "rows" };
  }
  return { columns, rows };
}

/** SQLite takes `$1` for a name, and `?` for a place. Only the driver knows which the query has. */
function bound<Statement extends Sqlite.Statement<unknown[]>>(statement: Statement, given: Cell[]): Statement {
  const values = given.map(boundValue);

  try {
    return statement.bind(Object.fromEntries(values.map((value, at) => [at + 1, value])));
  } catch {
    return statement.bind(values);
  }
}

/** The driver takes no boolean, and makes every number a float. */
function boundValue(value: Cell): unknown {
  return typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value as number) : value;
}

function sizeOf(value: unknown): number {
  return CELL_BYTES + (typeof value === "string" || Buffer.isBuffer(value) ? Buffer.byteLength(value) : 0);
}

function cellOf(value: unknown): Cell {
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? value.toString("hex") : (value as Cell);
}

process.on("message", (question: Question) => {
  new Worker(ALARM, { eval: true, execArgv: [], workerData: question.limits.milliseconds }).unref();

  try {
    process.send?.(answer(question));
  } catch (error) {
    process.send?.({ error: (error as Error).message } satisfies Reply);
  }
});

process.send?.("ready");
