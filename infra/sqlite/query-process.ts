// The process that runs one statement that nobody has vouched for.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import Sqlite from "better-sqlite3";

export type Value = string | number | boolean | null;
export type Stored = string | number | bigint | Buffer | null;

export interface Question {
  /** A file, or the bytes of a database that lives in memory. */
  source: string | Buffer;
  text: string;
  values: Value[];
  /** `memory` is for the whole process, in bytes. */
  limits: { rows: number; bytes: number; milliseconds: number; memory?: number };
  /** Without this, the connection cannot write. */
  writes?: boolean;
}

export interface Found {
  columns: string[];
  rows: Stored[][];
  /** The limit at which the rows were cut. */
  exceeded?: "rows" | "bytes";
  changed?: number;
}

/** `barred` is a kind of statement that is not run. */
export type Reply = Found | { barred: true } | { error: string; code?: string };

type Statement = Sqlite.Statement<unknown[], Stored[]>;

/** The limits are kept here, so that a query ends even if whoever asked has been killed. */
const WATCH = `
  const { milliseconds, memory } = require("node:worker_threads").workerData;
  setTimeout(() => process.kill(process.pid, "SIGALRM"), milliseconds);
  if (memory) setInterval(() => process.memoryUsage.rss() > memory && process.kill(process.pid, "SIGUSR2"), 10);`;

/** What a cell is counted as, besides its text. */
const CELL_BYTES = 8;

async function answer(question: Question): Promise<Reply> {
  const database = new Sqlite(question.source, { readonly: !question.writes, fileMustExist: true });

  try {
    return question.writes ? await write(database, question) : read(database, question);
  } finally {
    database.close();
  }
}

function read(database: Sqlite.Database, question: Question): Reply {
  database.pragma("query_only = ON");

  const statement: Statement = database.prepare(question.text);
  return statement.reader && statement.readonly ? run(statement, question) : { barred: true };
}

/** It commits only when told to, so whoever kills it before then knows that nothing has changed. */
async function write(database: Sqlite.Database, question: Question): Promise<Reply> {
  database.exec("PRAGMA synchronous = FULL; BEGIN IMMEDIATE");

  // ATTACH, COMMIT and their kin are what neither writes nor gives rows.
  const statement: Statement = database.prepare(question.text);
  if (statement.readonly && !statement.reader) return { barred: true };

  const found = run(statement, question);
  const changed = database.prepare<[], number>("SELECT changes()").pluck().get();

  process.send?.("written");
  await once(process, "message");
  database.exec("COMMIT");
  return { ...found, changed };
}

/** A write makes all its changes before its first row, so its rows too may be left unread. */
function run(statement: Statement, { values, limits }: Question): Found {
  bind(statement, values);
  if (!statement.reader) return { columns: [], rows: [], changed: statement.run().changes };

  const columns = statement.columns().map(({ name }) => name);
  const rows: Stored[][] = [];
  let bytes = 0;

  for (const row of statement.raw().safeIntegers().iterate()) {
    for (const value of row) bytes += sizeOf(value);
    if (bytes > limits.bytes) return { columns, rows, exceeded: "bytes" };
    if (rows.length === limits.rows) return { columns, rows, exceeded: "rows" };
    rows.push(row);
  }
  return { columns, rows };
}

/** SQLite takes `$1` for a name, and `?` for a place. Only the driver knows which the query has. */
function bind(statement: Statement, given: Value[]): void {
  const values = given.map(boundValue);

  try {
    statement.bind(Object.fromEntries(values.map((value, at) => [at + 1, value])));
  } catch {
    statement.bind(values);
  }
}

/** The driver takes no boolean, and makes every number a float. */
function boundValue(value: Value): unknown {
  return typeof value === "boolean" || Number.isSafeInteger(value) ? BigInt(value as number) : value;
}

function sizeOf(value: Stored): number {
  return CELL_BYTES + (typeof value === "string" || Buffer.isBuffer(value) ? Buffer.byteLength(value) : 0);
}

process.once("message", async (question: Question) => {
  new Worker(WATCH, { eval: true, execArgv: [], workerData: question.limits }).unref();

  process.send?.(await answer(question).catch(({ message, code }): Reply => ({ error: message, code })));
});

process.send?.("ready");
