import { Problem } from "../../commands/problem.ts";
import { shownAddress } from "../servers/address.ts";
import type { Database } from "./database.ts";
import { literal } from "./text.ts";

/** An advisory lock's key: "troupe" in ASCII. */
const LOCK = 0x74726f757065;
/** SQL_ASCII stores whatever bytes it is given. */
const ENCODINGS = ["UTF8", "SQL_ASCII"];

/** Some of the tables in the schema `troupe`. Their format is how many of the steps they have had. */
export interface Part {
  name: string;
  /** PL/pgSQL statements that make the tables, and then change them. One that has been released is never edited. */
  steps: readonly string[];
}

const HAS_FORMATS = "EXISTS (SELECT FROM pg_tables WHERE schemaname = 'troupe' AND tablename = 'formats')";

/** Applies the steps that a part lacks, all or none. Any number of processes may do so at once. */
export async function install(database: Database, part: Part): Promise<void> {
  const found = (await formatOf(database, part)) ?? 0;
  const format = found < part.steps.length ? await upgrade(database, part) : found;
  if (format === part.steps.length) return;

  const thing = `The ${part.name} in PostgreSQL at ${shownAddress(database.url)}`;
  throw new Problem("storage", `${thing} came from a newer Troupe (format ${format}). Upgrade to open this database.`);
}

async function formatOf(database: Database, part: Part): Promise<number | undefined> {
  const [{ encoding = "", isInstalled = false } = {}] = await database.read<{ encoding: string; isInstalled: boolean }>(
    `SELECT current_setting('server_encoding') AS encoding, ${HAS_FORMATS} AS "isInstalled"`,
  );
  if (!ENCODINGS.includes(encoding)) {
    const cause = `PostgreSQL at ${shownAddress(database.url)} stores text as ${encoding}, which lacks most characters.`;
    throw new Problem("invalid", `${cause} Use a database made with ENCODING 'UTF8'.`);
  }

  return isInstalled ? (await database.read<{ format: number }>(selectFormat(part)))[0]?.format : undefined;
}

/** It asks before it creates, because `IF NOT EXISTS` needs the right to create even what exists. */
async function upgrade(database: Database, part: Part): Promise<number | undefined> {
  const steps = part.steps.map(
    (step, done) => `
      UPDATE troupe.formats SET format = ${done + 1} WHERE part = '${part.name}' AND format = ${done};
      IF FOUND THEN ${step} END IF;`,
  );

  const block = `BEGIN
    PERFORM pg_advisory_xact_lock(${LOCK});
    IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'troupe') THEN CREATE SCHEMA troupe; END IF;
    IF NOT ${HAS_FORMATS} THEN CREATE TABLE troupe.formats (part text PRIMARY KEY, format integer NOT NULL); END IF;

    INSERT INTO troupe.formats VALUES ('${part.name}', 0) ON CONFLICT DO NOTHING;
    ${steps.join("")}
  END`;

  // Its fate does not matter, as a read's does not: the next open finds the tables, or makes them.
  return (await database.read<{ format: number }>(`DO ${literal(block)}; ${selectFormat(part)}`))[0]?.format;
}

function selectFormat({ name }: Part): string {
  return `SELECT format FROM troupe.formats WHERE part = '${name}'`;
}
