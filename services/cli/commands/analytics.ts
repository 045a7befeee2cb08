// The commands that ask about all runs at once.
import { existsSync } from "node:fs";
import { formatDuration } from "../../../events/duration.ts";
import type { Cell } from "../../../infra/views/port.ts";
import type { RunQuery, SqlRow, Stats, StatsQuery } from "../../analytics/analytics.ts";
import type { RunSummary } from "../../runs/summary.ts";
import { openTroupe, type Troupe } from "../../system/troupe.ts";
import { clip } from "../../text/clip.ts";
import { costText, localTime } from "../../text/figures.ts";
import { exposeDotenv } from "../process.ts";
import { read } from "../read-only.ts";
import { printCsv } from "../terminal/csv.ts";
import { EXIT, print, printJson, say, shellWord } from "../terminal/output.ts";
import { printTable } from "../terminal/table.ts";
import { sayMissedProject } from "../whereabouts.ts";

const RUNS_LISTED = 20;
const WIDEST_CELL = 60;

const RUN_HEAD = ["ID", "STATUS", "STARTED", "COST", "WHAT"];
const RUN_FIELDS = [
  "id",
  "status",
  "kind",
  "name",
  "task",
  "startedAt",
  "endedAt",
  "input",
  "output",
  "cost",
  "error",
] as const;
const STATS_HEAD = ["BY", "NAME", "COUNT", "FAILED", "TOKENS IN", "TOKENS OUT", "COST", "P50", "P95"];
const STATS_FIELDS = ["by", "name", "count", "failed", "failureRate", "input", "output", "cost", "p50", "p95"] as const;

interface Format {
  json?: boolean;
  csv?: boolean;
}

export async function runs({ json, csv, limit, ...filters }: Format & RunQuery): Promise<number> {
  const most = limit ?? (json || csv ? undefined : RUNS_LISTED);
  const found = await read((troupe) => troupe.runs({ ...filters, limit: most && most + 1 }));
  const listed = found.slice(0, most);

  if (found.length === 0) sayMissedProject();

  const isFiltered = Object.keys(filters).length > 0;
  const ifEmpty = isFiltered ? "No run matches." : 'There are no runs yet. Start one with: troupe run "GOAL"';

  if (json) printJson(listed);
  else if (csv)
    printFields(
      RUN_FIELDS,
      listed.map((run) => ({ ...run, ...run.usage })),
    );
  else printTable(RUN_HEAD, listed.map(runLine), ifEmpty);

  const last = found.length > listed.length && listed.at(-1);
  if (last && !json) say(`There are older runs. --limit lists more, and --after ${shellWord(last.id)} the next page.`);
  return EXIT.done;
}

export async function stats({ json, csv, ...query }: Format & StatsQuery): Promise<number> {
  const found = await read((troupe) => troupe.stats(query));

  if (json) printJson(found);
  else if (csv) printFields(STATS_FIELDS, found);
  else printTable(STATS_HEAD, found.map(statsLine), "There is nothing to count.");
  return EXIT.done;
}

/** Plugins are loaded, since a user's tables are brought up to date by their code. */
export async function sql(text: string | undefined, values: string[], { json, csv }: Format): Promise<number> {
  exposeDotenv();
  const rows = await read((troupe) => warned(troupe).sql(text ?? "", values.map(typed)), {
    loadsDefinitions: hasPlugins(),
  });
  const { columns } = rows;

  if (json) printJson(rows);
  else if (csv) printFields(columns, rows);
  else if (!text?.trim()) print(catalogueText(rows));
  else
    printTable(
      columns,
      rows.map((row) => sqlLine(row, columns)),
      "No rows.",
    );
  return EXIT.done;
}

export async function rebuild(view: string | undefined, { json }: Format): Promise<number> {
  exposeDotenv();
  const troupe = await openTroupe({ drives: "none", leavesNoTrace: true, skipsDefinitions: !hasPlugins() });
  await warned(troupe)
    .rebuild(view)
    .finally(() => troupe.close());

  if (json) printJson({ rebuilt: view ?? "all" });
  else say(`Made ${view === undefined ? "every view" : `the view "${view}"`} again from the log.`);
  return EXIT.done;
}

/** No other definition has a bearing on the views. */
function hasPlugins(): boolean {
  return existsSync("plugins");
}

/** A plugin that did not load explains a table that is missing or stale. */
function warned(troupe: Troupe): Troupe {
  for (const line of troupe.warnings) say(`warning: ${line}`);
  return troupe;
}

function printFields<Field extends string>(fields: readonly Field[], rows: Record<NoInfer<Field>, Cell>[]): void {
  printCsv(
    [...fields],
    rows.map((row) => fields.map((field) => row[field])),
  );
}

function runLine({ id, status, startedAt, usage, kind, name, task }: RunSummary): string[] {
  const what = kind === "orchestrator" ? (task ?? "") : [name, task].filter(Boolean).join(": ");
  return [id, status, localTime(startedAt).slice(0, 16), costText(usage.cost), what];
}

function statsLine({ by, name, count, failed, failureRate, input, output, cost, p50, p95 }: Stats): string[] {
  const failures = failureRate ? `${failed} (${Number((failureRate * 100).toPrecision(3))}%)` : "0";
  const spent = by === "tool" ? ["-", "-", "-"] : [String(input), String(output), costText(cost)];

  return [
    by,
    name,
    String(count),
    failures,
    ...spent,
    ...[p50, p95].map((time) => (time === null ? "-" : formatDuration(time))),
  ];
}

/** The last column is clipped to the terminal instead. */
function sqlLine(row: SqlRow, columns: string[]): string[] {
  const texts = columns.map((column) => String(row[column] ?? "NULL"));
  return texts.map((text, at) => (at < texts.length - 1 ? clip(text, WIDEST_CELL) : text));
}

function catalogueText(rows: SqlRow[]): string {
  const tables = new Map<Cell | undefined, string[]>();
  for (const { table, column, type } of rows) tables.set(table, [...(tables.get(table) ?? []), `${column} ${type}`]);

  return [...tables].map(([table, columns]) => `${table}\n  ${columns.join(", ")}`).join("\n");
}

/** SQLite finds any text greater than any number. A value is a number only if that loses nothing of it. */
function typed(value: string): string | number {
  return String(Number(value)) === value && Number.isFinite(Number(value)) ? Number(value) : value;
}
