// A user's own tables, folded from the log.
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { parsed } from "../../../commands/validation.ts";
import type { Envelope } from "../../../events/envelope.ts";
import type { Json } from "../../../events/json.ts";
import { CORE } from "../../projections/core.ts";

const MOST = { tables: 20, columns: 100, indexes: 10, indexed: 4, events: 200 };

interface Values {
  text: string;
  integer: number;
  real: number;
  json: Json;
}

/** With `?`, a column may be null or left out. */
const ColumnType = z.enum(["text", "integer", "real", "json", "text?", "integer?", "real?", "json?"]);

/** Every table also has a text `id`, which is its key. */
export type Columns = Record<string, z.infer<typeof ColumnType>>;

type ValueOf<Type> = Type extends `${infer Base extends keyof Values}?`
  ? Values[Base] | null
  : Values[Type & keyof Values];
type OptionalIn<Of> = { [Name in keyof Of]: Of[Name] extends `${string}?` ? Name : never }[keyof Of];
type RowOf<Of> = { id: string } & { -readonly [Name in keyof Of]: ValueOf<Of[Name]> };

/** A table as a fold sees it: with its own earlier writes in place. */
export interface ProjectionTable<Of extends Columns = Columns> {
  get(id: string): Promise<RowOf<Of> | undefined>;
  /** Replaces the row that has the same id. */
  put(row: Omit<RowOf<Of>, OptionalIn<Of>> & Partial<RowOf<Of>>): void;
  delete(id: string): void;
}

export interface ProjectionOptions<Tables extends Record<string, Columns> = Record<string, Columns>> {
  name: string;
  /** Raise it when the fold changes, and the tables are made again. A change of the tables needs none. */
  version?: number;
  tables: Tables;
  indexes?: { [Name in keyof Tables]?: (keyof Tables[Name] & string)[][] };
  /** The types of event that the fold is given. The default is all. */
  events?: string[];
  /** It may run many times for one event, so it must depend on nothing but its arguments, and change nothing else. */
  fold(event: Envelope, tables: { [Name in keyof Tables]: ProjectionTable<Tables[Name]> }): Promise<void> | void;
}

export interface ProjectionDefinition extends ProjectionOptions {
  defines: "projection";
  version: number;
}

/** In PostgreSQL, users' tables share a schema with the log and the search index. */
const OWN_TABLES = [...CORE.tables, ...CORE.gatherings].map(({ name }) => name);
const RESERVED = /^(log|commits|blobs|erased|formats|checkpoints|(search|sqlite|pg)_.*)$/;

const Name = z
  .string()
  .regex(/^[a-z][a-z0-9_]{0,39}$/, "must be up to 40 small letters, digits and _, and begin with a letter");
const TableName = Name.refine(
  (name) => !OWN_TABLES.includes(name) && !RESERVED.test(name),
  "is a name of Troupe's own",
);
const ColumnName = Name.refine((name) => name !== "id", "must be left out: every table has it");

const Options = z.strictObject({
  name: Name.refine((name) => name !== CORE.name && name !== "search", "is a name of Troupe's own"),
  version: z.int().min(1).default(1),
  tables: z
    .record(
      TableName,
      z.record(ColumnName, ColumnType).refine(sized(0, MOST.columns), `must have at most ${MOST.columns} columns`),
    )
    .refine(sized(1, MOST.tables), `must have from 1 to ${MOST.tables} tables`),
  indexes: z.record(Name, z.array(z.array(Name).min(1).max(MOST.indexed)).max(MOST.indexes)).optional(),
  events: z.array(z.string()).min(1).max(MOST.events).optional(),
  fold: z.custom<ProjectionOptions["fold"]>((fold) => typeof fold === "function", "must be a function"),
});

export function defineProjection<const Tables extends Record<string, Columns>>(
  options: ProjectionOptions<Tables>,
): ProjectionDefinition {
  const subject = `projection "${options?.name}"`;
  const projection = parsed(Options, options, subject);

  for (const [table, indexes] of Object.entries(projection.indexes ?? {})) {
    const unfit = indexes
      .flat()
      .find((column) => !/^(text|integer|real)/.test(projection.tables[table]?.[column] ?? ""));
    if (unfit) throw new Problem("invalid", `${subject}: "${table}" has no text or number column "${unfit}" to index.`);
  }
  return { ...projection, defines: "projection" };
}

/** Tables are queried by their bare names, so no two projections may share one. */
export function checkTablesFree(
  projection: ProjectionDefinition,
  others: ProjectionDefinition[],
  origin: string,
): void {
  for (const { name, tables } of others.filter((other) => other.name !== projection.name)) {
    const taken = Object.keys(projection.tables).find((table) => Object.hasOwn(tables, table));
    if (taken)
      throw new Problem("invalid", `${origin}: the projection "${name}" already has a table "${taken}". Rename it.`);
  }
}

function sized(least: number, most: number): (record: object) => boolean {
  return (record) => Object.keys(record).length >= least && Object.keys(record).length <= most;
}
