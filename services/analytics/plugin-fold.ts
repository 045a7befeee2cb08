// A user's projection in the terms of Troupe's own. All that their code gives is checked here.
import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { type Envelope, envelopesOf } from "../../events/envelope.ts";
import { messageOf } from "../../events/failure.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Row, TableShape } from "../../infra/views/port.ts";
import { inTime } from "../doctor/deadline.ts";
import type { Columns, ProjectionDefinition, ProjectionTable } from "../project/plugins/projections.ts";
import type { Projection, RowFold, Rows } from "../projections/projection.ts";

/** Longer than a `get` waits for a database that is away. */
const FOLD_TIME = 120_000;
const LONGEST_VALUE = 1_000_000;

const Id = z.string().max(2000);
const VALUES = {
  text: z.string().max(LONGEST_VALUE),
  integer: z.int(),
  real: z.number(),
  // The round trip makes the row that `get` gives the same before and after it is stored.
  json: z
    .unknown()
    .transform((value) => JSON.stringify(value))
    .pipe(z.string().max(LONGEST_VALUE))
    .transform((text): unknown => JSON.parse(text)),
};

/** The fault of the user's code, and not of the database. It would come again at the same event. */
export class Stopped extends Problem {
  constructor(name: string, { type, stream, position }: Envelope, cause: unknown) {
    const event = `the event ${type} of "${stream}" (position ${position})`;
    const reason = messageOf(cause).replace(/\.$/, "");

    super(
      "refused",
      `The projection "${name}" has stopped at ${event}: ${reason}. Fix its fold. Runs are not affected.`,
      { cause },
    );
  }
}

export function projectionOf(definition: ProjectionDefinition, clock: Clock): Projection {
  const { name, version, events, indexes = {} } = definition;
  const declared = Object.entries(definition.tables).map(([table, columns]) => ({
    shape: shapeOf(table, columns, (Object.hasOwn(indexes, table) && indexes[table]) || []),
    schema: schemaOf(columns),
  }));
  const isWanted = ({ type }: { type: string }): boolean => events?.includes(type) ?? true;

  const fold: RowFold = async (commit, rows) => {
    if (!commit.events.some(isWanted)) return;

    const outages: unknown[] = [];
    const tables = Object.fromEntries(declared.map((each) => [each.shape.name, tableOf(each, rows, outages)]));

    for (const event of envelopesOf(commit).filter(isWanted)) {
      try {
        const folding = definition.fold(event, tables);
        if (folding instanceof Promise) await inTime(clock, "its fold", () => folding, FOLD_TIME);
      } catch (error) {
        if (outages.length === 0) throw new Stopped(name, event, error);
      }

      // Even if the fold caught it, since its rows would then be wrong.
      if (outages.length > 0) throw outages[0];
    }
  };

  return { name, version, tables: declared.map(({ shape }) => shape), gatherings: [], folds: [fold] };
}

function tableOf(
  { shape, schema }: { shape: TableShape; schema: z.ZodType },
  rows: Rows,
  outages: unknown[],
): ProjectionTable {
  const idOf = (id: unknown): string => parsed(Id, id, `an id of "${shape.name}"`);
  const noted = (error: unknown): undefined => void outages.push(error);

  return {
    get: (id) => rows.get(shape, idOf(id)).then((row) => structuredClone(row) as never, noted),
    put: (row) => rows.put(shape, parsed(schema, row, `a row of "${shape.name}"`) as Row),
    delete: (id) => rows.delete(shape, idOf(id)),
  };
}

function shapeOf(name: string, columns: Columns, indexes: string[][]): TableShape {
  const types = Object.entries(columns).map(([column, type]) => [column, baseOf(type)]);
  return { name, columns: Object.fromEntries(types), indexes };
}

function schemaOf(columns: Columns): z.ZodType {
  const fields = Object.entries(columns).map(([column, type]) => {
    const value: z.ZodType = VALUES[baseOf(type)];
    return [column, type.endsWith("?") ? value.nullable().default(null) : value];
  });

  return z.strictObject({ id: Id, ...Object.fromEntries(fields) });
}

function baseOf(type: Columns[string]): keyof typeof VALUES {
  return type.replace("?", "") as keyof typeof VALUES;
}
