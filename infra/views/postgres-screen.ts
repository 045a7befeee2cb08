// A read-only transaction still lets a query read the log, take locks and, for a superuser, read the server's
// files. Troupe's own user has those rights, so the query is screened.
import type pg from "pg";
import { Problem } from "../../commands/problem.ts";

/** A function is let through if it only computes. Those that take `internal` cannot be called from SQL. */
const BARRED_IN_TEXT = `
  SELECT DISTINCT lower(proname) AS name FROM pg_proc
  WHERE strpos($1, lower(proname)) > 0 AND NOT 'internal'::regtype = ANY (proargtypes)
  AND proname NOT IN ('random', 'clock_timestamp', 'gen_random_uuid', 'pg_typeof', 'pg_size_pretty')
  AND (
    provolatile = 'v' OR proname ~ '^pg_|_to_xml|^current_setting$'
    OR (provolatile = 's' AND pronamespace <> 'pg_catalog'::regnamespace)
  )`;

/** It looks at strings and comments too, so that no way of quoting can hide a name from it. */
export async function checkFunctions(client: pg.Client, text: string): Promise<void> {
  const lowered = text.toLowerCase();
  if (lowered.includes('u&"'))
    throw new Problem("invalid", 'A query may not spell a name with U&"…". Write it plainly.');

  const { rows } = await client.query<{ name: string }>(BARRED_IN_TEXT, [lowered]);
  const barred = rows.find(({ name }) => hasWord(lowered, name));
  if (barred) throw barredFunction(barred.name);
}

/** The plan names all that is read, through whatever views. */
export function checkPlan(plan: string, tables: string[]): void {
  JSON.parse(plan, (_key, node: Record<string, string | undefined> | null) => {
    const { Schema: schema, "Relation Name": table, "Function Name": called } = node ?? {};

    if (called?.startsWith("pg_")) throw barredFunction(called);
    if (table === undefined || (schema === "troupe" && tables.includes(table))) return node;

    throw new Problem(
      "invalid",
      `A query may read only the views, and "${table}" is not one. "troupe sql" lists them.`,
    );
  });
}

function barredFunction(name: string): Problem {
  const remedy = "If it is only text, pass it as a value.";
  return new Problem("invalid", `A query may not name "${name}", a function that reaches beyond the views. ${remedy}`);
}

function hasWord(text: string, word: string): boolean {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    if (!/[a-z_]/.test(text.charAt(at - 1)) && !/\w/.test(text.charAt(at + word.length))) return true;
  }
  return false;
}
