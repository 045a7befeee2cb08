// A user's query runs on a connection of its own, as a cursor in a read-only transaction that is never committed.
import pg from "pg";
import { Problem } from "../../commands/problem.ts";
import { problemOf } from "../postgres/failure.ts";
import { settingsOf } from "../postgres/settings.ts";
import { storedText, textOf, textOfJson } from "../postgres/text.ts";
import { alone, beginning, cursorFor, fetching, GRACE } from "../postgres/untrusted.ts";
import type { Answer, Cell, Limits } from "./port.ts";
import { checkFunctions, checkPlan } from "./postgres-screen.ts";
import { overLimit, wrongQuery } from "./refusals.ts";

/** The type ids of `smallint`, `integer`, `real`, `double precision` and `numeric`. */
const NUMBERS = new Set([21, 23, 700, 701, 1700]);
const BIGINT = 20;
const BOOLEAN = 16;
/** `json` and `jsonb`. */
const JSONS = new Set([114, 3802]);
const TIMED_OUT = "57014";

interface Question {
  text: string;
  values: Cell[];
  limits: Limits;
  /** The only ones that it may read. */
  tables: string[];
}

export async function queryPostgres(url: string, question: Question): Promise<Answer> {
  const { limits } = question;
  const settings = { ...settingsOf(url), query_timeout: limits.milliseconds + GRACE, types: { getTypeParser } };
  const client = new pg.Client(settings).on("error", () => {});

  await client.connect().catch((error: unknown) => Promise.reject(problemOf(error, url)));

  try {
    return await Promise.race([answer(client, question), overflow(client, limits)]);
  } catch (error) {
    if (error instanceof Problem || !(error instanceof pg.DatabaseError)) throw problemOf(error, url);
    throw error.code === TIMED_OUT ? overLimit("milliseconds", limits) : wrongQuery(error.message);
  } finally {
    client.connection.stream.destroy();
  }
}

async function answer(client: pg.Client, { text, values: given, limits, tables }: Question): Promise<Answer> {
  const values = given.map((value) => (typeof value === "string" ? storedText(value) : value));
  const cursor = cursorFor(text);

  await client.query(`
    ${beginning("READ ONLY", limits.milliseconds)}
    SET LOCAL search_path = troupe;
    SET LOCAL cursor_tuple_fraction = 1;
    SET LOCAL jit = off`);

  // Planning may call a function, so those are checked first.
  await checkFunctions(client, text);
  const plan = await client.query(alone(`EXPLAIN (VERBOSE, FORMAT JSON) ${cursor}`, values));
  checkPlan(plan.rows[0]["QUERY PLAN"], tables);
  await client.query(alone(cursor, values));

  const { fields, rows } = await client.query({ text: fetching(limits.rows), rowMode: "array" });
  if (rows.length > limits.rows) throw overLimit("rows", limits);
  return { columns: fields.map(({ name }) => name), rows };
}

/** Counted as it arrives, since one value may be too large to hold. */
function overflow(client: pg.Client, limits: Limits): Promise<never> {
  let bytes = 0;

  return new Promise((_, reject) => {
    client.connection.stream.on("data", (chunk: Buffer) => {
      bytes += chunk.length;
      if (bytes > limits.bytes) reject(overLimit("bytes", limits));
    });
  });
}

function getTypeParser(type: number): (text: string) => Cell {
  if (type === BOOLEAN) return (text) => text === "t";
  if (type === BIGINT) return (text) => (Number.isSafeInteger(Number(text)) ? Number(text) : text);
  if (JSONS.has(type)) return textOfJson;
  return NUMBERS.has(type) ? Number : textOf;
}
