import { existsSync } from "node:fs";
import { Problem } from "../../../commands/problem.ts";
import type { Json } from "../../../events/json.ts";
import { ask, type Ending } from "../../sqlite/query.ts";
import type { Found, Question, Stored } from "../../sqlite/query-process.ts";
import type { DatabaseConfig } from "../database/config.ts";
import { refusedBy, stopped } from "../database/failure.ts";
import type { Page } from "../database/page.ts";
import { NoAnswer, type Toolset } from "../port.ts";
import type { Engine, Statement } from "../sql/engine.ts";
import { floatOf, integerOf, rowMaker } from "../sql/rows.ts";
import { sqlToolset } from "../sql/toolset.ts";
import { databaseFile } from "./file.ts";

const MOST_MEMORY = 512 * 2 ** 20;
/** A commit that fails with one of these has changed nothing. */
const NOT_COMMITTED = /^SQLITE_(BUSY|CONSTRAINT)/;

const TABLES = `
  SELECT name, type AS kind FROM sqlite_schema
  WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`;

const PARTS = `
  SELECT 'column' AS kind, name, type AS definition FROM pragma_table_xinfo($1) WHERE hidden <> 1
  UNION ALL
  SELECT type, name, sql FROM sqlite_schema WHERE tbl_name = $1 COLLATE NOCASE AND sql IS NOT NULL`;

export function openSqlite(config: DatabaseConfig, dir: string, dataFolder: string): Toolset {
  // Asked again for each call, since the file may have gone or become a link.
  const file = (): string => databaseFile(config.url, dir, dataFolder);
  file();

  const engine: Engine = {
    name: "SQLite",
    tables: TABLES,
    parts: PARTS,

    async read(statement, page, { signal }) {
      const ending = await ask(questionOf(file(), statement, page), { signal });
      fill(page, foundIn(ending, "this tool runs only a statement that reads and gives rows"));
    },

    async write(statement, page, { signal }) {
      const ending = await change({ ...questionOf(file(), statement, page), writes: true }, signal);
      const found = foundIn(ending, "each call is a transaction on this one file, so ATTACH and its kin are not run");

      fill(page, found);
      return found.changed ?? 0;
    },
  };

  return sqlToolset(engine, config);
}

function questionOf(source: string, { text, values }: Statement, { limits }: Page): Question {
  return {
    source,
    text,
    values: values.map((value) => (typeof value === "object" && value !== null ? JSON.stringify(value) : value)),
    // The process counts more for a small cell than its JSON takes. The page makes the exact cut.
    limits: { ...limits, bytes: limits.bytes * 2, memory: MOST_MEMORY },
  };
}

async function change(question: Question, signal: AbortSignal): Promise<Ending> {
  let isCommitting = false;
  const onCommit = (): void => {
    isCommitting = true;
  };

  const ending = await ask(question, { signal, onCommit }).catch((error: Problem) => error);
  if (ending instanceof Problem || "stopped" in ending) await rollBack(question);

  const isSure = "rows" in ending || ("error" in ending && NOT_COMMITTED.test(ending.code ?? ""));
  if (isCommitting && !isSure) throw new NoAnswer("SQLite did not say whether the change was committed.");

  if (ending instanceof Problem) throw ending;
  return ending;
}

/** A writer that was killed may leave a journal, and no read-only connection gets past that. The next writer undoes it. */
async function rollBack(question: Question): Promise<void> {
  if (existsSync(`${question.source}-journal`))
    await ask({ ...question, text: "SELECT 1", values: [] }).catch(() => {});
}

function foundIn(ending: Ending, whyBarred: string): Found {
  if ("rows" in ending) return ending;
  if ("error" in ending) throw refusedBy("SQLite", ending.error);
  if ("barred" in ending) throw new Problem("invalid", `It was not run: ${whyBarred}.`);
  if (ending.stopped === "signal") throw stopped();

  const excess = ending.stopped === "memory" ? "needed more than 512 MiB of memory" : "took too long";
  throw new Problem("refused", `The statement ${excess}, and changed nothing. Narrow it.`);
}

function fill(page: Page, { columns, rows, exceeded }: Found): void {
  const rowOf = rowMaker(columns);

  for (const row of rows) page.add(rowOf(row.map(cellOf)));
  if (exceeded) page.cut(exceeded);
}

function cellOf(value: Stored): Json {
  if (typeof value === "bigint") return integerOf(value);
  if (typeof value === "number") return floatOf(value);
  return Buffer.isBuffer(value) ? `\\x${value.toString("hex")}` : value;
}
