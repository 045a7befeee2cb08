import { execFile } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { inspect, promisify } from "node:util";
import { build } from "esbuild";
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { Problem } from "../../../commands/problem.ts";
import { type Log, type Notice, START } from "../../../infra/log/port.ts";
import { openPostgresLog } from "../../../infra/log/postgres/log.ts";
import { LOG } from "../../../infra/log/postgres/schema.ts";
import { Writer } from "../../../infra/log/postgres/writer.ts";
import { Database } from "../../../infra/postgres/database.ts";
import { install } from "../../../infra/postgres/install.ts";
import { folder } from "../../support/folder.ts";
import { hasPostgres, type PostgresServer, sql, startPostgres } from "../../support/servers/postgres.ts";
import { startRelay } from "../../support/servers/relay.ts";
import { commit, everything, logContract, NO_BLOBS, plant, tombstone } from "./contract.ts";

const IMPATIENT = "?query_timeout=1500&connect_timeout=2";

async function open(url: string) {
  const log = await openPostgresLog(url);
  onTestFinished(() => log.close());
  return log;
}

function watched(log: Log) {
  const notices: Notice[] = [];
  log.watch((notice) => notices.push(notice));
  return notices;
}

const eventually = (check: () => unknown) => vi.waitFor(check, 30_000);
const failureOf = (call: Promise<unknown>) => call.then(expect.unreachable, (error) => error);
const changed = (url: string, parts: Partial<URL>) => Object.assign(new URL(url), parts).href;

describe.skipIf(!hasPostgres)("the PostgreSQL log (needs PostgreSQL)", () => {
  let server: PostgresServer;
  let url: string;

  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server?.close());
  beforeEach(async () => {
    await server.start();
    url = await server.createDatabase();
  });

  logContract(async () => () => openPostgresLog(url));

  describe("of format 1", () => {
    const steps = "steps" in LOG ? LOG.steps : [];

    async function oldProcess() {
      const database = new Database(url, 1);
      await install(database, { name: "log", steps: steps.slice(0, 1) });

      const writer = new Writer(database, () => {});
      onTestFinished(() => writer.close());
      return { database, writer };
    }

    it("is upgraded once by processes that race, and an old one can write nothing into an erased tree", async () => {
      const { writer } = await oldProcess();
      await writer.append(commit("old", 1), NO_BLOBS);

      const [log] = await Promise.all(Array.from({ length: 6 }, () => open(url)));
      await plant(log, "r", "private");
      await log.erase([tombstone("r")]);

      expect(await writer.append(commit("r/late", 1), new Map([["h", "1"]]))).toEqual({ ok: false });
      expect((await writer.append(commit("later", 1), NO_BLOBS)).ok).toBe(true);
      expect((await everything(log)).map(({ stream }) => stream)).toEqual(["old", "r", "later"]);
      expect(await sql(url, "SELECT * FROM troupe.blobs")).toEqual([]);
      expect(await sql(url, "SELECT format FROM troupe.formats")).toEqual([{ format: 2 }]);
    });

    it("stays as it was when an upgrade fails half way", async () => {
      const { database } = await oldProcess();

      await expect(install(database, { name: "log", steps: [...steps, "PERFORM 1 / 0;"] })).rejects.toThrow(/zero/);

      expect(await sql(url, "SELECT format FROM troupe.formats")).toEqual([{ format: 1 }]);
      await (await open(url)).erase([tombstone("r")]);
    });
  });

  it("answers each commit of a batch by itself, in one transaction, and keeps no loser's blobs", async () => {
    const log = await open(url);
    const first = commit("a", 1);
    const batch = [first, commit("a", 1), commit("a", 2), first, commit("b", 7), commit("c", 1)];

    const results = await Promise.all(batch.map((one) => log.append(one, new Map([[one.id, "1"]]))));

    expect(results.map((result) => result.ok && Number(result.position))).toEqual([1, false, 2, 1, false, 3]);
    expect(Number(await log.head())).toBe(3);
    expect(await sql(url, "SELECT DISTINCT xmin::text FROM troupe.commits")).toHaveLength(1);
    expect(await sql(url, "SELECT hash FROM troupe.blobs")).toHaveLength(3);
  });

  it("keeps apart, and gives back, names and blobs that PostgreSQL's text cannot hold", async () => {
    const log = await open(url);
    const long = crypto.randomUUID().repeat(300);
    const names = ["\0", "\ud800", "\udc00", "\ufffd", "\uffff0000", "NULL", '"{\\,', `${long}\ud800`, `${long}\ud801`];

    for (const name of names) await log.append(commit(name, 1, { kind: name, owner: name }), new Map([["h", name]]));

    for (const name of names) {
      expect(await everything(log, name)).toMatchObject([{ stream: name, kind: name, owner: name }]);
      expect(await log.blob(name, "h")).toBe(name);
    }
  });

  it("ends a page with the commit that makes it large", async () => {
    const log = await open(url);
    const events = [{ type: "t.x", data: { text: "x".repeat(2_500_000) } }];
    for (const version of [1, 2, 3]) await log.append(commit("a", version, { events }), NO_BLOBS);

    expect([(await log.read("a", 0)).length, (await log.readAll(START)).length]).toEqual([2, 2]);
  });

  it("shows a tailing reader and a watcher every commit of racing writers, with no gaps", async () => {
    await sql(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET default_transaction_isolation = serializable`);
    const logs = [await open(url), await open(url), await open(url), await open(url)];
    const notices = watched(logs[0]);

    const race = async (log: Log, stream: string) => {
      for (let version = 1; version <= 50; version++) await log.append(commit(stream, version), NO_BLOBS);
    };
    const racing = Promise.all(logs.flatMap((log, index) => [race(log, "shared"), race(log, `own-${index}`)]));

    const tailed = [];
    while (tailed.length < 250) tailed.push(...(await logs[1].readAll(tailed.at(-1)?.position ?? START)));
    await racing;

    expect(tailed.map(({ position }) => Number(position))).toEqual(tailed.map((_, index) => index + 1));
    expect(await everything(logs[2])).toEqual(tailed);
    await eventually(() => expect(notices).toMatchObject(tailed.map(({ stream, version }) => ({ stream, version }))));
  });

  it("tells a watcher of commits without its poll, even of more than a page", async () => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => void vi.useRealTimers());
    const [mine, theirs] = [await open(url), await open(url)];
    const hears = (stream: string) =>
      new Promise((done) => mine.watch((notice) => notice.stream === stream && done(0)));

    await Promise.all(Array.from({ length: 2100 }, (_, index) => theirs.append(commit(`s${index}`, 1), NO_BLOBS)));
    await hears("s2099");
    await Promise.all([hears("theirs"), theirs.append(commit("theirs", 1), NO_BLOBS)]);
    await Promise.all([hears("mine"), mine.append(commit("mine", 1), NO_BLOBS)]);
  });

  it("tells a watcher by its poll of a commit that no notification announced", async () => {
    const [mine, theirs] = [await open(url), await open(url)];
    const notices = watched(mine);
    await theirs.append(commit("announced", 1), NO_BLOBS);
    await eventually(() => expect(notices).toHaveLength(1));

    await sql(
      url,
      `UPDATE troupe.log SET head = 2;
      INSERT INTO troupe.commits VALUES (2, 'id', 'silent', 'silent', NULL, 1, 'thing', NULL, true, '{}')`,
    );

    await eventually(() => expect(notices.map(({ stream }) => stream)).toEqual(["announced", "silent"]));
  });

  it("is made once by eight processes at the same time, which then exit", async () => {
    const dir = folder();
    const contents = `
      import { openPostgresLog } from "./infra/log/postgres/log.ts";
      const log = await openPostgresLog(process.argv[2]);
      log.watch(() => {});
      console.log(log.id);
      await log.close();`;
    const outfile = join(dir, "open.mjs");
    await build({
      stdin: { contents, resolveDir: "." },
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      packages: "external",
    });
    symlinkSync(resolve("node_modules"), join(dir, "node_modules"));

    const runs = await Promise.all(
      Array.from({ length: 8 }, () => promisify(execFile)(process.execPath, [outfile, url])),
    );

    expect(new Set(runs.map(({ stdout }) => stdout.trim()))).toEqual(new Set([(await open(url)).id]));
  });

  it("is made once by eight connections at the same time", async () => {
    const logs = await Promise.all(Array.from({ length: 8 }, () => open(url)));

    expect(new Set(logs.map(({ id }) => id)).size).toBe(1);
  });

  it("writes nothing at a later open, and says so when it may not write", async () => {
    await open(url);
    const log = await open(`${url}?options=-c%20default_transaction_read_only%3Don`);

    await expect(log.append(commit("a", 1), NO_BLOBS)).rejects.toThrow(/read-only.*primary/);
  });

  it("stores what was appended before it closed, and takes nothing after", async () => {
    const log = await open(url);
    const appended = log.append(commit("a", 1), NO_BLOBS);
    await log.close();

    expect((await appended).ok).toBe(true);
    await expect(log.append(commit("a", 2), NO_BLOBS)).rejects.toMatchObject({ code: "closed" });
    await expect(log.read("a", 0)).rejects.toMatchObject({ code: "closed" });
  });

  describe("in an outage", () => {
    it.each(["fast", "immediate"] as const)(
      "is unavailable after a stop (%s), and works at the next call",
      async (mode) => {
        const log = await open(url);
        const notices = watched(log);
        await log.append(commit("a", 1), NO_BLOBS);

        await server.stop(mode);
        await log.append(commit("a", 2), NO_BLOBS).catch(() => {});
        for (const call of [() => log.head(), () => log.append(commit("a", 2), NO_BLOBS), () => openPostgresLog(url)]) {
          const failure = await failureOf(call());
          expect(failure).toMatchObject({ code: "unavailable", message: expect.stringContaining(new URL(url).host) });
          expect(inspect(failure)).not.toContain(new URL(url).password);
        }

        await server.start();
        await (await open(url)).append(commit("a", 2), NO_BLOBS);
        expect((await log.append(commit("a", 3), NO_BLOBS)).ok).toBe(true);
        expect(await log.read("a", 0)).toHaveLength(3);
        await eventually(() => expect(notices.map(({ version }) => version)).toEqual([1, 2, 3]));
      },
    );

    it("keeps an answered commit through a crash, though the server's default is not to wait for the disk", async () => {
      const log = await open(`${url}?options=-c%20synchronous_commit%3Doff`);
      await sql(url, "ALTER TABLE troupe.commits ADD sync text DEFAULT current_setting('synchronous_commit')");
      await log.append(commit("a", 1), NO_BLOBS);

      await server.stop("immediate");
      await server.start();

      expect(await sql(url, "SELECT sync FROM troupe.commits")).toEqual([{ sync: "on" }]);
    });

    it("stores a commit once when its answer is lost", async () => {
      const relay = await startRelay(url, onTestFinished);
      const log = await open(relay.url);
      await log.append(commit("a", 1), NO_BLOBS);

      relay.loseAnswers();

      expect((await log.append(commit("a", 2), NO_BLOBS)).ok).toBe(true);
      expect(await log.read("a", 0)).toHaveLength(2);
    });

    it("notices a stalled server, and does not claim to know the fate of a write", async () => {
      const relay = await startRelay(url, onTestFinished);
      const log = await open(relay.url + IMPATIENT);
      await log.append(commit("a", 1), NO_BLOBS);

      relay.silence();
      const [read, write] = await Promise.all([log.head(), log.append(commit("a", 2), NO_BLOBS)].map(failureOf));

      expect(read).toMatchObject({ code: "unavailable" });
      expect(write).not.toBeInstanceOf(Problem);
      expect(inspect(write)).not.toContain(new URL(url).password);
    });

    it("works at the next call when its idle connections have died in silence", async () => {
      const relay = await startRelay(url, onTestFinished);
      const log = await open(relay.url + IMPATIENT);
      const notices = watched(log);
      await Promise.all([log.head(), log.head(), log.append(commit("a", 1), NO_BLOBS)]);

      relay.silence();
      relay.mend();
      await (await open(url)).append(commit("a", 2), NO_BLOBS);

      expect(await log.read("a", 0)).toHaveLength(2);
      await eventually(() => expect(notices).toHaveLength(2));
    });

    it("lets others write while a host is frozen just before the end of its request", async () => {
      const relay = await startRelay(url, onTestFinished);
      const [frozen, other] = [await open(relay.url), await open(url)];
      await frozen.append(commit("a", 1), NO_BLOBS);

      // These are the message that asks the server to commit.
      relay.cutShort(5);
      const stuck = frozen.append(commit("a", 2), NO_BLOBS).catch(() => {});

      await eventually(async () => expect(await other.read("a", 0)).toHaveLength(2));
      expect((await other.append(commit("a", 3), NO_BLOBS)).ok).toBe(true);

      await server.stop();
      await stuck;
    });
  });

  describe("is refused, with no password in the message,", () => {
    async function refused(address: string, code: string, message: RegExp) {
      const failure = await failureOf(openPostgresLog(address));

      expect(failure).toMatchObject({ code, message: expect.stringMatching(message) });
      expect(inspect(failure)).not.toMatch(new RegExp(`s3cret|${new URL(url).password}`));
    }

    it("for a wrong or missing password", async () => {
      await refused(changed(url, { password: "s3cret" }), "invalid", /127\.0\.0\.1:\d+.*password/);
      await refused(changed(url, { password: "" }), "invalid", /127\.0\.0\.1:\d+.*password/);
    });

    it("for a missing database", () =>
      refused(changed(url, { pathname: "/absent" }), "invalid", /127\.0\.0\.1:\d+.*"absent" does not exist/));

    it("for a URL that would be misread", async () => {
      const { host, port } = new URL(url);
      for (const mark of "/?#")
        await refused(`postgres://127.0.0.1:${port}${mark}s3cret@${host}/x`, "invalid", /encode/);
    });

    it("for a user without rights, until it is given a schema", async () => {
      const address = changed(url, { username: "guest", password: "s3cret" });
      await sql(url, "CREATE ROLE guest LOGIN PASSWORD 's3cret'");
      await refused(address, "storage", /127\.0\.0\.1:\d+.*permission denied/);

      await sql(url, "CREATE SCHEMA troupe AUTHORIZATION guest");
      expect((await (await open(address)).append(commit("a", 1), NO_BLOBS)).ok).toBe(true);
    });

    it("for a database that cannot hold all text", async () => {
      await sql(url, "CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
      await refused(changed(url, { pathname: "/latin" }), "invalid", /LATIN1/);
    });

    it("when a newer Troupe wrote it", async () => {
      await open(url);
      await sql(url, "UPDATE troupe.formats SET format = 99");
      await refused(url, "storage", /newer Troupe \(format 99\)/);
    });
  });
});
