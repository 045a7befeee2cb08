import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { NoAnswer } from "../../infra/toolsets/port.ts";
import { eventually } from "../support/eventually.ts";
import { project } from "../support/folder.ts";
import { hasPostgres, type PostgresServer, sql, startPostgres } from "../support/servers/postgres.ts";
import { startRelay } from "../support/servers/relay.ts";
import { open } from "../support/troupe.ts";
import { database } from "./toolset.ts";

/** Makes a commit wait, so that a test can break the connection at that moment. */
const SLOW_COMMIT = `
  CREATE FUNCTION nap() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN NULL; END';
  CREATE CONSTRAINT TRIGGER nap AFTER DELETE ON orders INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION nap()`;

describe.skipIf(!hasPostgres)("PostgreSQL as tools", () => {
  let server: PostgresServer;

  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.close());

  async function shop(settings: object = {}) {
    const url = await server.createDatabase();
    await sql(
      url,
      `CREATE TABLE orders (id serial PRIMARY KEY, customer text NOT NULL, cents int UNIQUE INITIALLY DEFERRED);
       INSERT INTO orders (customer, cents) VALUES ('ana', 900), ('bo', 50), ('ana', 75)`,
    );

    const relay = await startRelay(url, onTestFinished);
    const count = async () => (await sql(url, "SELECT 1 FROM orders")).length;
    const asleep = () =>
      sql(
        url,
        "SELECT application_name FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()",
      );
    const sleepers = (length: number) => eventually(async () => expect(await asleep()).toHaveLength(length));

    return { url, relay, count, asleep, sleepers, db: await database({ url: relay.url, ...settings }) };
  }

  it("describes its tables", async () => {
    const { db, url } = await shop();
    await sql(url, 'CREATE SCHEMA old; CREATE VIEW old."Big Ones" AS SELECT id FROM orders');

    expect((await db.call("describe")).tables).toMatchObject([
      { name: 'old."Big Ones"', kind: "view" },
      { name: "orders" },
    ]);
    expect((await db.call("describe", { table: 'old."Big Ones"' })).parts).toMatchObject([{ name: "id" }]);
    expect((await db.call("describe", { table: "orders" })).parts).toEqual(
      expect.arrayContaining([
        { kind: "column", name: "customer", definition: "text NOT NULL", comment: null },
        { kind: "constraint", name: "orders_pkey", definition: "PRIMARY KEY (id)", comment: null },
      ]),
    );
    await expect(db.call("describe", { table: "nope" })).rejects.toThrow(/no table "nope"/);
  });

  it("gives values without loss, and keeps a parameter a value", async () => {
    const { db } = await shop();
    const cases: [string, unknown][] = [
      ["9007199254740993", "9007199254740993"],
      ["7::bigint", 7],
      ["0.10000000000000000001", "0.10000000000000000001"],
      ["'NaN'::float8", "NaN"],
      ["'2030-01-31'::date", "2030-01-31"],
      ["'2030-01-31 01:02:03.123456'::timestamp", "2030-01-31 01:02:03.123456"],
      ["'\\x00ff'::bytea", "\\x00ff"],
      [
        `'[9007199254740993, 1.50, 0.10000000000000000001, "a\\" 1"]'::jsonb`,
        ["9007199254740993", 1.5, "0.10000000000000000001", 'a" 1'],
      ],
      ["ARRAY[1, NULL, 9007199254740993]", [1, null, "9007199254740993"]],
      ["ARRAY['a,b', 'NULL']", ["a,b", "NULL"]],
    ];

    for (const [text, value] of cases) expect(await db.query(`SELECT ${text} AS v`)).toEqual({ rows: [{ v: value }] });
    expect(await db.query("SELECT id FROM orders WHERE customer = $1", "' OR ''='")).toEqual({ rows: [] });
    await expect(db.query("SELECT $1::bigint", 2 ** 53)).rejects.toThrow(/Write it as text/);
  });

  it("has the server refuse every way to write in a query", async () => {
    const { db, url, count } = await shop({ writes: true });
    await sql(url, "CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM orders'");

    for (const text of [
      "DELETE FROM orders",
      "SELECT 1; COMMIT; DELETE FROM orders",
      "WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone",
      "SELECT wipe()",
      "SELECT set_config('transaction_read_only', 'off', true), wipe()",
      "SELECT nextval('orders_id_seq')",
      "SELECT * INTO copied FROM orders",
      "COPY orders TO STDOUT",
    ]) {
      await expect(db.query(text), text).rejects.toThrow(/PostgreSQL refused/);
    }
    expect(await count()).toBe(3);
    expect(await db.query("SELECT 'DELETE FROM orders' AS update")).toEqual({
      rows: [{ update: "DELETE FROM orders" }],
    });
  });

  it("reuses a connection, with nothing left of the last call", async () => {
    const { db } = await shop({ writes: true });
    const state = `SELECT pg_backend_pid(), current_setting('search_path'), to_regclass('pg_temp.mine'),
      (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')`;
    const before = await db.query(state);

    await db.query("SELECT pg_advisory_lock(1)");
    await db.execute("SET search_path = nowhere");
    await db.execute("CREATE TEMPORARY TABLE mine (id int)");
    expect(await db.query(state)).toEqual(before);
  });

  it("cuts many rows and a huge value, and goes on", async () => {
    const { db } = await shop({ limits: { rows: 2 } });

    expect(await db.query("SELECT generate_series(1, 1e12::bigint) AS i")).toEqual({
      rows: [{ i: 1 }, { i: 2 }],
      note: expect.stringMatching(/There are more/),
    });
    for (const size of [200_000, 50_000_000]) {
      expect(await db.query("SELECT repeat('x', n) AS v FROM unnest(ARRAY[1, $1::int]) n", size)).toEqual({
        rows: [{ v: "x" }],
        note: expect.stringMatching(/Cut after 1 .* 100000 bytes/),
      });
    }
    expect(await db.query("SELECT id FROM orders WHERE id < 3")).toEqual({ rows: [{ id: 1 }, { id: 2 }] });
  });

  it("stops cancelled calls on the server, and lets those that wait have their turn", async () => {
    const { db, sleepers } = await shop();
    const calls = Array.from({ length: 5 }, () => db.begin("query", { sql: "SELECT pg_sleep(600)" }));
    const last = db.query("SELECT 1 AS one");

    await sleepers(4);
    for (const call of calls.reverse()) expect(await call.stop()).toMatchObject({ code: "cancelled" });
    await sleepers(0);
    expect(await last).toEqual({ rows: [{ one: 1 }] });
  });

  it("commits a write, which can see its key", async () => {
    const { db, count } = await shop({ writes: true });

    expect(
      await db.execute("INSERT INTO orders (customer) VALUES (current_setting('troupe.key')) RETURNING customer"),
    ).toEqual({
      changed: 1,
      rows: [{ customer: "key's-1" }],
    });
    expect(await count()).toBe(4);
  });

  it("plainly fails a write that is refused, even at its commit", async () => {
    const { url, count } = await shop();
    const db = await database({ url, writes: true });

    await expect(db.execute("UPDATE orders SET cents = 1")).rejects.toThrow(/duplicate key.*Nothing was changed/);
    await expect(db.execute("DELETE FROM orders; SELECT 1")).rejects.toThrow(/multiple commands/);
    await expect(db.execute("COPY orders FROM STDIN")).rejects.toThrow(/Nothing was changed/);
    await expect(db.execute("DELETE FROM orders RETURNING repeat('x', 9000000)")).rejects.toThrow(/over 8 MiB/);

    expect(await db.execute("UPDATE orders SET customer = 'cy'")).toEqual({ changed: 3, rows: [] });
    expect(await count()).toBe(3);
  });

  it("plainly fails a write that is cancelled or cut off before its commit", async () => {
    const { db, relay, count, asleep, sleepers } = await shop({ writes: true });
    const slow = { sql: "DELETE FROM orders RETURNING pg_sleep(600)" };

    const cancelled = db.begin("execute", slow);
    await sleepers(1);
    expect(await asleep()).toEqual([{ application_name: "troupe key's-1" }]);
    expect(await cancelled.stop()).toMatchObject({ code: "cancelled" });
    await sleepers(0);

    const lost = db.begin("execute", slow);
    await sleepers(1);
    relay.reset();
    expect(await lost.ended).toMatchObject({
      code: "unavailable",
      message: expect.stringMatching(/Nothing was changed/),
    });
    expect(await count()).toBe(3);
  });

  it("has no answer for a write whose commit is cut off", async () => {
    const { db, url, relay, sleepers } = await shop({ writes: true });
    await sql(url, SLOW_COMMIT);

    const write = db.begin("execute", { sql: "DELETE FROM orders" });
    await sleepers(1);
    relay.reset();
    expect(await write.ended).toBeInstanceOf(NoAnswer);
  });

  it("replaces a connection that died while idle, and comes back after an outage", async () => {
    const { db, relay, count } = await shop({ writes: true });
    const add = () => db.execute("INSERT INTO orders (customer) VALUES ('cy')");

    await add();
    relay.loseAnswers();
    await add();

    await server.stop();
    const error = await add().catch((thrown) => thrown);
    await server.start();

    expect(error.code).toBe("unavailable");
    expect(error.message).not.toContain(new URL(relay.url).password);
    await add();
    expect(await count()).toBe(6);
  });

  it("leaves a run waiting on a lost commit, and stops the query of one that times out", async () => {
    const { url, relay, sleepers } = await shop();
    await sql(url, SLOW_COMMIT);

    const dir = project({
      "troupe.yaml": { databases: { shop: { url: relay.url, writes: true, timeout: "30s" } } },
      "workflows/wipe.yaml": { steps: { it: { tool: "db:shop.execute", with: { sql: "DELETE FROM orders" } } } },
      "workflows/nap.yaml": { steps: { it: { tool: "db:shop.query", with: { sql: "SELECT pg_sleep(600)" } } } },
    });
    const { troupe, clock } = await open(dir);

    await troupe.start({ workflow: "nap" });
    await sleepers(1);
    await clock.advance(30_000);
    await sleepers(0);

    const run = await troupe.start({ workflow: "wipe" });
    await sleepers(1);
    relay.reset();
    expect(await run.result()).toMatchObject({ status: "waiting", waiting: [{ kind: "unknown" }] });
  });
});
