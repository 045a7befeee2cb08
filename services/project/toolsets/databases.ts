import { z } from "zod";
import { uncheckable } from "../../../actors/schemas/validator.ts";
import { JsonObject } from "../../../events/json.ts";
import { Flag, numeric, orInFull, sparse } from "../fields.ts";
import { terms } from "./terms.ts";

/** The tools that a named MongoDB query may stand on. */
export const OPERATIONS = ["find", "aggregate", "count", "insert", "update", "delete"] as const;
const BUILT_IN = ["describe", "query", "execute", ...OPERATIONS];

const Name = z.string().regex(/^[A-Za-z]\w{0,39}$/, "must be a letter, then up to 39 letters, digits or _");

const Param = orInFull(
  "type",
  z.looseObject({ type: z.enum(["string", "integer", "number", "boolean", "array"]) }),
).describe("A type, or a JSON Schema. It is required unless it has a default.");

const operation = (name: string): z.ZodOptional<typeof JsonObject> =>
  JsonObject.optional().describe(`For MongoDB: the arguments of ${name}, with { $param: NAME } for a value.`);

const NamedQuery = z
  .strictObject({
    description: z.string().optional().describe("What the model is told."),
    params: z.record(Name, Param).optional().describe("Its input. In SQL, the first is $1."),
    writes: Flag.optional().describe("Whether this query may change the database."),
    sql: z.string().min(1).max(100_000).optional().describe("One statement."),
    find: operation("find"),
    aggregate: operation("aggregate"),
    count: operation("count"),
    insert: operation("insert"),
    update: operation("update"),
    delete: operation("delete"),
  })
  .check(({ value, issues }) => {
    const flaw = (message: string): void => void issues.push({ code: "custom", message, input: value });

    const kinds = ["sql", ...OPERATIONS] as const;
    if (kinds.filter((kind) => value[kind] !== undefined).length !== 1) flaw(`must have one of ${kinds.join(", ")}`);

    for (const [name, schema] of Object.entries(value.params ?? {})) {
      const reason = uncheckable(name, schema as JsonObject);
      if (reason) flaw(reason);
    }
  });

const Queries = z.record(Name, sparse(NamedQuery)).check(({ value, issues }) => {
  for (const name of Object.keys(value).filter((each) => BUILT_IN.includes(each))) {
    issues.push({ code: "custom", message: "is the name of a built-in tool. Rename it", path: [name], input: value });
  }
});

const Limits = z.strictObject({
  rows: numeric(z.int().min(1).max(100_000)).optional().describe("Rows or documents. The default is 200."),
  bytes: numeric(z.int().min(1000).max(4_000_000)).optional().describe("Of JSON. The default is 100000."),
});

export const DatabaseSettings = orInFull(
  "url",
  z.strictObject({
    url: z.string().trim().min(1).describe("postgres://…, mongodb://…, or the path of a SQLite file."),
    writes: Flag.optional().describe("Adds the tools that change the database."),
    limits: sparse(Limits).optional().describe("Where one result is cut."),
    queries: Queries.optional().describe("Queries of your own, each a tool."),
    ...terms,
  }),
);
export type DatabaseSettings = z.output<typeof DatabaseSettings>;
