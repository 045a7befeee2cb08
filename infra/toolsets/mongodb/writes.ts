import { type Document, ObjectId } from "mongodb";
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import type { JsonObject } from "../../../events/json.ts";
import { member } from "../database/members.ts";
import type { Member } from "../port.ts";
import { documentOf, jsonOf } from "./extended-json.ts";
import { Collection, Doc, EXTENDED } from "./fields.ts";
import type { Server } from "./server.ts";

const NOTHING = "Nothing was changed.";

const target = {
  collection: Collection,
  filter: Doc.describe("It must not be empty."),
  many: z.boolean().optional().describe("Every document that matches, and not just the first."),
};

export function writers(server: Server): Member[] {
  return [inserter(server), updater(server), deleter(server)];
}

function inserter(server: Server): Member {
  return member({
    name: "insert",
    description: `Inserts documents into a MongoDB collection, in order. ${EXTENDED}`,
    input: z.strictObject({ collection: Collection, documents: z.array(Doc).min(1).max(1000) }),

    async run({ collection, documents: given }, context) {
      const documents = given.map((document) => ({ _id: new ObjectId(), ...documentOf(document) }));
      const remains = ({ n }: Document): string =>
        n > 0 ? `The first ${n} of ${documents.length} were inserted, and stay. Do not send those again.` : NOTHING;

      const reply = await server.write({ insert: collection, documents, ordered: true }, context, remains);
      return { inserted: jsonOf(reply.n), ids: documents.map(({ _id }) => jsonOf(_id)) };
    },
  });
}

function updater(server: Server): Member {
  return member({
    name: "update",
    description: `Changes the first document that matches in a MongoDB collection, or all of them. ${EXTENDED}`,
    input: z.strictObject({
      ...target,
      update: z.union([Doc, z.array(Doc).min(1).max(100)]).describe('Operators such as "$set", or a pipeline.'),
      upsert: z.boolean().optional().describe("Insert a document if none matches."),
    }),

    async run({ collection, filter, update, many = false, upsert = false }, context) {
      const updates = [{ q: filterOf(filter), u: updateOf(update), multi: many, upsert }];
      const { n, nModified, upserted } = await server.write({ update: collection, updates }, context, remainsOf(many));

      return jsonOf(
        upserted ? { matched: 0, changed: 0, upserted: upserted[0]._id } : { matched: n, changed: nModified },
      );
    },
  });
}

function deleter(server: Server): Member {
  return member({
    name: "delete",
    description: `Deletes the first document that matches from a MongoDB collection, or all of them. ${EXTENDED}`,
    input: z.strictObject(target),

    async run({ collection, filter, many = false }, context) {
      const deletes = [{ q: filterOf(filter), limit: many ? 0 : 1 }];
      const { n } = await server.write({ delete: collection, deletes }, context, remainsOf(many));

      return { deleted: jsonOf(n) };
    },
  });
}

function filterOf(filter: JsonObject): Document {
  if (Object.keys(filter).some((key) => key !== "$comment")) return documentOf(filter);
  throw new Problem("invalid", "It was not run: an empty filter matches every document. Say which are meant.");
}

/** The server would take plain fields as the whole new document, and drop the rest. */
function updateOf(update: JsonObject | JsonObject[]): Document {
  if (Array.isArray(update)) return update.map(documentOf);

  const keys = Object.keys(update);
  if (keys.length > 0 && keys.every((key) => key.startsWith("$"))) return documentOf(update);
  throw new Problem("invalid", 'It was not run: "update" must hold only operators, as in {"$set": {"paid": true}}.');
}

function remainsOf(many: boolean): () => string {
  return () =>
    many ? "Any documents that were changed before that stay changed. Look before you repeat it." : NOTHING;
}
