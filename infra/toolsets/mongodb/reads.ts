import type { Document } from "mongodb";
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import type { JsonObject } from "../../../events/json.ts";
import { DESCRIBING, type Limits } from "../database/config.ts";
import { member } from "../database/members.ts";
import { Page } from "../database/page.ts";
import type { Member, MemberContext } from "../port.ts";
import { documentOf } from "./extended-json.ts";
import { Collection, Doc, EXTENDED } from "./fields.ts";
import type { Server } from "./server.ts";

/** A collection has no schema, so its first hundred documents stand for it. */
const FIELDS = [
  { $limit: 100 },
  { $project: { field: { $objectToArray: "$$ROOT" } } },
  { $unwind: "$field" },
  { $group: { _id: "$field.k", types: { $addToSet: { $type: "$field.v" } } } },
  { $sort: { _id: 1 } },
  { $project: { _id: 0, name: "$_id", types: 1 } },
];

export function readers(server: Server, limits: Limits): Member[] {
  return [describer(server, limits), finder(server, limits), aggregator(server, limits), counter(server, limits)];
}

function describer(server: Server, limits: Limits): Member {
  async function list(context: MemberContext): Promise<Page> {
    const page = new Page({ ...limits, ...DESCRIBING });
    await server.read(page, context, (db, options) =>
      db.listCollections({}, { ...options, nameOnly: true, authorizedCollections: true }),
    );
    return page;
  }

  async function describe(collection: string, context: MemberContext): Promise<JsonObject> {
    const found = ((await list(context)).rows as JsonObject[]).find(({ name }) => name === collection);
    const fields = await aggregate(server, collection, FIELDS, { ...limits, ...DESCRIBING }, context);

    if (!found && fields.rows.length === 0) {
      const remedy = 'Leave "collection" out to list them.';
      throw new Problem("not_found", `There is no collection ${JSON.stringify(collection)}. ${remedy}`);
    }

    const indexes = new Page({ ...limits, ...DESCRIBING });
    if (found?.type !== "view") {
      await server.read(indexes, context, (db, options) => db.collection(collection).listIndexes(options));
    }
    return { ...fields.result("fields"), ...indexes.result("indexes") };
  }

  return member({
    name: "describe",
    description: "Lists the collections of a MongoDB database, or the fields and indexes of one.",
    input: z.strictObject({ collection: z.string().max(255).optional().describe("Leave it out to list them all.") }),
    readOnly: true,
    run: async ({ collection }, context) =>
      collection ? describe(collection, context) : (await list(context)).result("collections"),
  });
}

function finder(server: Server, limits: Limits): Member {
  return member({
    name: "find",
    description: `Finds at most ${limits.rows} documents in a MongoDB collection. ${EXTENDED}`,
    input: z.strictObject({
      collection: Collection,
      filter: Doc.optional(),
      projection: Doc.optional(),
      sort: Doc.optional().describe("Fields, each with 1 or -1."),
      skip: z.int().min(0).optional(),
      limit: z.int().min(1).optional(),
    }),
    readOnly: true,

    async run({ collection, filter = {}, projection = {}, sort = {}, skip, limit = Infinity }, context) {
      const page = new Page(limits);
      const most = Math.min(limit, limits.rows + 1);
      const shape = { projection: documentOf(projection), sort: sortOf(sort), skip, limit: most, batchSize: most };
      const query = documentOf(filter);

      await server.read(page, context, (db, options) =>
        db.collection(collection).find(query, { ...options, ...shape }),
      );
      return page.result("documents");
    },
  });
}

function sortOf(sort: JsonObject): Document {
  const wrong = Object.keys(sort).find((field) => sort[field] !== 1 && sort[field] !== -1);
  if (wrong !== undefined) throw new Problem("invalid", `"sort" must have 1 or -1 for ${JSON.stringify(wrong)}.`);

  return sort;
}

function aggregator(server: Server, limits: Limits): Member {
  return member({
    name: "aggregate",
    description: `Runs a pipeline that reads a MongoDB collection, and gives at most ${limits.rows} documents. ${EXTENDED}`,
    input: z.strictObject({ collection: Collection, pipeline: z.array(Doc).max(100) }),
    readOnly: true,
    run: async ({ collection, pipeline }, context) =>
      (await aggregate(server, collection, pipeline.map(documentOf), limits, context)).result("documents"),
  });
}

function counter(server: Server, limits: Limits): Member {
  return member({
    name: "count",
    description: `Counts the documents of a MongoDB collection that match. ${EXTENDED}`,
    input: z.strictObject({ collection: Collection, filter: Doc.optional() }),
    readOnly: true,

    async run({ collection, filter = {} }, context) {
      const pipeline = [{ $match: documentOf(filter) }, { $count: "count" }];
      return (await aggregate(server, collection, pipeline, limits, context)).rows[0] ?? { count: 0 };
    },
  });
}

/** A stage that writes must be the last, so with a limit after it the server itself refuses one. */
async function aggregate(
  server: Server,
  collection: string,
  stages: Document[],
  limits: Limits,
  context: MemberContext,
): Promise<Page> {
  const page = new Page(limits);
  const batchSize = limits.rows + 1;

  await server.read(page, context, (db, options) =>
    db.collection(collection).aggregate([...stages, { $limit: batchSize }], { ...options, batchSize }),
  );
  return page;
}
