import { type Document, MongoClient } from "mongodb";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { NoAnswer } from "../../infra/toolsets/port.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { hasMongodb, type MongodbServer, startMongodb } from "../support/servers/mongodb.ts";
import { startRelay } from "../support/servers/relay.ts";
import { open } from "../support/troupe.ts";
import { database } from "./toolset.ts";

const collection = "orders";
const range = { $range: [0, 100_000] };
const sumOver = (inner: unknown) => ({ $sum: { $map: { input: range, in: inner } } });
/** Ten billion steps for each document. */
const SLOW = { $expr: { $gt: [sumOver(sumOver("$cents")), 0] } };

describe.skipIf(!hasMongodb)("MongoDB as tools", () => {
  let server: MongodbServer;

  beforeAll(async () => {
    server = await startMongodb();
  });
  afterAll(() => server?.close());

  async function shop(settings: object = {}, options = "") {
    const url = server.createDatabase();
    const client = new MongoClient(url);
    onTestFinished(() => client.close());

    const [admin, orders] = [client.db("admin"), client.db().collection<Document & { _id: number }>(collection)];
    await orders.insertMany([
      { _id: 1, customer: "ana", cents: 900, at: new Date("2030-01-01") },
      { _id: 2, customer: "bo", cents: 50, at: new Date("2030-02-01") },
      { _id: 3, customer: "ana", cents: 75, at: new Date("2030-03-01") },
    ]);

    const working = (length: number) =>
      eventually(async () => {
        const { inprog } = await admin.command({
          currentOp: 1,
          ns: orders.namespace,
          "command.comment": "troupe key's-1",
        });
        expect(inprog).toHaveLength(length);
      });
    const failOnce = (command: string, how: object) =>
      admin.command({
        configureFailPoint: "failCommand",
        mode: { times: 1 },
        data: { failCommands: [command], ...how },
      });

    return { url, orders, working, failOnce, db: await database({ url: url + options, ...settings }) };
  }

  it("describes, finds, counts and aggregates", async () => {
    const { db } = await shop();
    const filter = { customer: "ana" };

    expect(db.names).toEqual(["describe", "find", "aggregate", "count"]);
    expect(await db.call("describe")).toEqual({ collections: [{ name: "orders", type: "collection" }] });
    expect(await db.call("describe", { collection })).toMatchObject({
      fields: expect.arrayContaining([{ name: "at", types: ["date"] }]),
      indexes: [{ key: { _id: 1 } }],
    });
    await expect(db.call("describe", { collection: "nope" })).rejects.toThrow(/no collection "nope"/);

    expect(
      await db.call("find", { collection, filter, projection: { cents: 1 }, sort: { cents: 1 }, limit: 1 }),
    ).toEqual({
      documents: [{ _id: 3, cents: 75 }],
    });
    expect(await db.call("count", { collection, filter })).toEqual({ count: 2 });
    expect(await db.call("count", { collection, filter: { customer: { $regex: "a|b", $ne: "ana" } } })).toEqual({
      count: 1,
    });
    expect(
      await db.call("aggregate", { collection, pipeline: [{ $group: { _id: null, all: { $sum: "$cents" } } }] }),
    ).toEqual({
      documents: [{ _id: null, all: 1025 }],
    });
  });

  it("takes and gives every type without loss, and refuses one that is miswritten", async () => {
    const { db } = await shop({ writes: true });
    const document = {
      _id: { $oid: "0123456789abcdef01234567" },
      long: [{ $numberLong: "9007199254740993" }],
      decimal: { $numberDecimal: "0.10000000000000000001" },
      date: { $date: "2030-01-31T01:02:03.123Z" },
      binary: { $binary: { base64: "AP8=", subType: "00" } },
      stamp: { $timestamp: { t: 5, i: 1 } },
      pattern: { $regularExpression: { pattern: "a b", options: "x" } },
      endless: { $numberDouble: "Infinity" },
      plain: [1.5, null, true, "text"],
    };

    expect(await db.call("insert", { collection, documents: [document] })).toEqual({
      inserted: 1,
      ids: [document._id],
    });
    expect(await db.call("find", { collection, filter: { _id: document._id } })).toEqual({ documents: [document] });

    for (const at of [{ $date: "soon" }, { $oid: "1" }, { $numberLong: "99999999999999999999" }, { $numberInt: "x" }]) {
      await expect(db.call("find", { collection, filter: { at } })).rejects.toThrow(/is not Extended JSON/);
    }
  });

  it("runs no stage that writes and no JavaScript, but takes those words as values", async () => {
    const { db } = await shop({ writes: true });
    const script = { $function: { body: "function () { return 1 }", args: [], lang: "js" } };

    for (const stage of [{ $out: "copy" }, { $merge: "copy" }, { $facet: { a: [{ $set: { b: script } }] } }]) {
      await expect(db.call("aggregate", { collection, pipeline: [stage] })).rejects.toThrow(/It was not run/);
    }
    await expect(db.call("find", { collection, filter: { $or: [{ $where: "true" }] } })).rejects.toThrow(/JavaScript/);
    expect(await db.call("count", { collection, filter: { customer: "$where" } })).toEqual({ count: 0 });
    expect((await db.call("describe")).collections).toHaveLength(1);
  });

  it("keeps a named query's parameter a value", async () => {
    const who = { $param: "who" };
    const { db } = await shop({
      queries: {
        since: {
          params: { who: "string", day: { type: "string", default: "2030-02-01" } },
          count: { collection, filter: { customer: who, at: { $gte: { $date: { $param: "day" } } } } },
        },
        same: { params: { who: "string" }, count: { collection, filter: { $expr: { $eq: ["$customer", who] } } } },
        label: {
          params: { who: "string", most: "integer" },
          aggregate: { collection, pipeline: [{ $limit: { $param: "most" } }, { $project: { _id: 0, who } }] },
        },
      },
    });

    expect(await db.call("since", { who: "ana" })).toEqual({ count: 1 });
    await expect(db.call("since", { who: { $ne: "" } })).rejects.toThrow(/"who" must be text/);
    expect(await db.call("same", { who: "ana" })).toEqual({ count: 2 });
    expect(await db.call("same", { who: "$customer" })).toEqual({ count: 0 });
    expect(await db.call("label", { who: "$$ROOT", most: 1 })).toEqual({ documents: [{ who: "$$ROOT" }] });
  });

  it("says what is wrong with a named query or an address", async () => {
    const url = server.createDatabase();
    const withQuery = (mine: object) => database({ url, queries: { mine } });

    await expect(withQuery({ count: { collection, filter: { a: { $param: "b" } } } })).rejects.toThrow(/uses "b"/);
    await expect(withQuery({ count: { collection, filtr: {} } })).rejects.toThrow(/Did you mean "filter"/);
    await expect(withQuery({ delete: { collection, filter: { a: 1 } } })).rejects.toThrow(/needs "writes: true"/);
    await expect(withQuery({ sql: "SELECT 1" })).rejects.toThrow(/MongoDB does not take/);
    await expect(database({ url: url.replace("//", "//me:hun/ter2@") })).rejects.toThrow(
      /^The MongoDB URL cannot be read/,
    );
  });

  it("cuts many documents and a huge one", async () => {
    const { db, orders } = await shop({ limits: { rows: 2 } });
    await orders.insertOne({ _id: 4, text: "x".repeat(5_000_000) });

    expect(await db.call("aggregate", { collection, pipeline: [{ $project: { _id: 1 } }] })).toEqual({
      documents: [{ _id: 1 }, { _id: 2 }],
      note: expect.stringMatching(/There are more/),
    });
    expect(await db.call("find", { collection, skip: 2 })).toMatchObject({
      documents: [{ _id: 3 }],
      note: expect.stringMatching(/100000 bytes/),
    });
  });

  it("updates and deletes, but not with an empty filter, and says what a refusal left", async () => {
    const { db, orders } = await shop({ writes: true });
    const [filter, update] = [{ customer: "ana" }, { $inc: { cents: 1 } }];

    await expect(db.call("delete", { collection, filter: {}, many: true })).rejects.toThrow(/empty filter/);
    await expect(db.call("update", { collection, filter: {}, update })).rejects.toThrow(/empty filter/);
    await expect(db.call("update", { collection, filter, update: { cents: 1 } })).rejects.toThrow(/only operators/);
    await expect(db.call("insert", { collection, documents: [{ _id: 4 }, { _id: 1 }] })).rejects.toThrow(
      /first 1 of 2/,
    );

    expect(await db.call("update", { collection, filter, update, many: true })).toEqual({ matched: 2, changed: 2 });
    expect(await db.call("update", { collection, filter: { _id: 5 }, update, upsert: true })).toMatchObject({
      upserted: 5,
    });
    expect(await db.call("delete", { collection, filter })).toEqual({ deleted: 1 });
    expect(await orders.distinct("cents")).toEqual([1, 50, 76]);
  });

  it("stops a cancelled read or write on the server, where it bears its key", async () => {
    const { db, working } = await shop({ writes: true });

    const read = db.begin("find", { collection, filter: SLOW });
    await working(1);
    expect(await read.stop()).toMatchObject({ code: "cancelled" });
    await working(0);

    const write = db.begin("delete", { collection, filter: SLOW, many: true });
    await working(1);
    expect(await write.stop()).toBeInstanceOf(NoAnswer);
    await working(0);
  });

  it("has no answer for a write that is cut off or unconfirmed, and does not resend it", async () => {
    const { db, orders, failOnce } = await shop({ writes: true }, "?retryWrites=true&w=majority");
    const add = () => db.call("insert", { collection, documents: [{ customer: "cy" }] });

    await failOnce("insert", { closeConnection: true });
    await expect(add()).rejects.toBeInstanceOf(NoAnswer);
    expect(await orders.countDocuments()).toBe(3);

    await failOnce("insert", { writeConcernError: { code: 100, errmsg: "too few members" } });
    await expect(add()).rejects.toBeInstanceOf(NoAnswer);

    await add();
    expect(await orders.countDocuments()).toBe(5);
  });

  it("plainly fails a write while the server is away, and comes back", async () => {
    const { url, orders } = await shop();
    const relay = await startRelay(url, onTestFinished);
    const db = await database({ url: `${relay.url}?serverSelectionTimeoutMS=700&connectTimeoutMS=700`, writes: true });
    const add = () => db.call("insert", { collection, documents: [{}] });

    relay.silence();
    await expect(add()).rejects.toMatchObject({ code: "unavailable" });
    relay.reset();
    await eventually(add);

    relay.close();
    await expect(add()).rejects.toMatchObject({ code: "unavailable" });
    expect(await orders.countDocuments()).toBe(4);
  });

  it("serves a workflow, keeping the order of a sort's keys", async () => {
    const { url } = await shop();
    const input = { collection, sort: { customer: -1, cents: -1 }, projection: { _id: 1 } };
    const dir = project({
      "troupe.yaml": { databases: { shop: url } },
      "workflows/list.yaml": { steps: { it: { tool: "db:shop.find", with: input } }, output: "{{ steps.it.output }}" },
    });
    const { troupe } = await open(dir);

    const run = await troupe.start({ workflow: "list" });
    expect((await run.result()).output).toEqual({ documents: [{ _id: 2 }, { _id: 1 }, { _id: 3 }] });
    await troupe.close();
  });
});
