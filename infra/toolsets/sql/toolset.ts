import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import type { JsonObject } from "../../../events/json.ts";
import { type DatabaseConfig, DESCRIBING, type Limits, type NamedQuery } from "../database/config.ts";
import { member, namedMember } from "../database/members.ts";
import { Page } from "../database/page.ts";
import { DatabaseToolset } from "../database/toolset.ts";
import type { Member, MemberContext, Toolset } from "../port.ts";
import type { Engine, Statement } from "./engine.ts";

const Sql = z.strictObject({
  sql: z.string().min(1).max(100_000).describe("One statement, with $1, $2 and so on where values go."),
  values: z
    .array(z.union([z.string(), z.number(), z.boolean(), z.null()]))
    .max(10_000)
    .optional()
    .describe("For $1, $2 and so on. Write dates, JSON, decimals and very large integers as text."),
});

export function sqlToolset(engine: Engine, { writes, limits, queries }: DatabaseConfig): Toolset {
  const query = member({
    name: "query",
    description: `Runs one SELECT on a ${engine.name} database, and gives at most ${limits.rows} rows.`,
    input: Sql,
    readOnly: true,
    run: ({ sql, values = [] }, context) => read(engine, { text: sql, values }, limits, context),
  });

  const execute = member({
    name: "execute",
    description: `Runs one statement that changes a ${engine.name} database, and commits it.`,
    input: Sql,
    run: ({ sql, values = [] }, context) => write(engine, { text: sql, values }, limits, context),
  });

  const named = Object.entries(queries).map(([name, each]) => namedSql(engine, name, each, limits));
  const members = [describer(engine, limits), query, ...(writes ? [execute] : []), ...named];
  return new DatabaseToolset(members, async () => engine.close?.());
}

function describer(engine: Engine, limits: Limits): Member {
  return member({
    name: "describe",
    description: `Lists the tables and views of a ${engine.name} database, or the columns, keys and indexes of one.`,
    input: z.strictObject({ table: z.string().max(300).optional().describe("Leave it out to list them all.") }),
    readOnly: true,

    async run({ table }, context) {
      const page = new Page({ ...limits, ...DESCRIBING });
      const statement = table ? { text: engine.parts, values: [table] } : { text: engine.tables, values: [] };
      await engine.read(statement, page, context);

      if (!table || page.rows.length > 0) return page.result(table ? "parts" : "tables");
      throw new Problem("not_found", `There is no table ${JSON.stringify(table)}. Leave "table" out to list them.`);
    },
  });
}

function namedSql(engine: Engine, name: string, query: NamedQuery, limits: Limits): Member {
  const { does: text, writes } = query;
  if (typeof text !== "string") {
    throw new Problem("invalid", `its query "${name}" has "${text.tool}", which is for MongoDB. Give it "sql"`);
  }

  return namedMember(name, query, (values, context) =>
    (writes ? write : read)(engine, { text, values: [...values.values()] }, limits, context),
  );
}

async function read(engine: Engine, statement: Statement, limits: Limits, context: MemberContext): Promise<JsonObject> {
  const page = new Page(limits);

  await engine.read(whole(statement), page, context);
  return page.result("rows");
}

async function write(
  engine: Engine,
  statement: Statement,
  limits: Limits,
  context: MemberContext,
): Promise<JsonObject> {
  const page = new Page(limits);
  const changed = await engine.write(whole(statement), page, context);

  // The usual note would have a model run the write again.
  const note = "The change was made in full, but the rows that it returned were cut. Do not repeat it.";
  return { changed, rows: page.rows, ...(page.exceeded && { note }) };
}

/** A database would take a NUL for the end, and run a DELETE without its WHERE. */
function whole(statement: Statement): Statement {
  if (statement.text.includes("\0")) throw new Problem("invalid", "The SQL holds a NUL character. Remove it.");
  return statement;
}
