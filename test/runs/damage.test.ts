import { copyFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { openDatabase } from "../../infra/sqlite/database.ts";
import { openTroupe } from "../../services/system/troupe.ts";
import { commit, everything, NO_BLOBS } from "../contracts/log/contract.ts";
import { alter, DAMAGES, type Damage } from "../support/damage.ts";
import { folder, project } from "../support/folder.ts";

const { middle: _, ...OF_ANY_FILE } = DAMAGES;
const NAMED = /log\.db: it is damaged/;

async function open(dir: string) {
  const troupe = await openTroupe({ dir, env: {} });
  onTestFinished(() => troupe.close());

  async function sources() {
    const found = [];
    for await (const { source } of troupe.knowledge("kb").search("quokka")) found.push(source);
    return found;
  }
  return { troupe, sources, waits: async () => (await troupe.runs()).map(({ waiting }) => waiting[0]?.kind) };
}

/** A run that waits, and a document. All is in the files themselves, and none in their write-ahead logs. */
async function filledFolder() {
  const dir = project({ "workflows/w.yaml": { steps: { a: { approval: "Go?" } } } });
  const { troupe } = await open(dir);

  await (await troupe.start({ workflow: "w", id: "r" })).result();
  await troupe.knowledge("kb").add([{ source: "a.md", text: "A quokka." }]);
  await troupe.close();
  return { dir, copies: ["views.db", "search.db"].map((name) => join(dir, ".troupe", name)) };
}

/** After another's write, a connection no longer trusts the pages that it has cached. */
function outdateCaches(file: string) {
  const other = openDatabase(file, "NORMAL");
  other.exec("PRAGMA user_version = 1; PRAGMA wal_checkpoint(TRUNCATE)").close();
}

describe("the views and the search index", () => {
  it.each(Object.entries(OF_ANY_FILE))("are made again after damage before a start: %s", async (_name, damage) => {
    const { dir, copies } = await filledFolder();
    for (const file of copies) damage(file, 0.5);

    const { waits, sources } = await open(dir);
    expect([await waits(), await sources()]).toEqual([["approval"], ["a.md"]]);
  });

  it.each(Object.entries(OF_ANY_FILE))("are made again under two that use them: %s", async (_name, damage) => {
    const { dir, copies } = await filledFolder();
    const both = [await open(dir), await open(dir)];

    // Each has then prepared statements, for reading and for writing, on the files that are to go.
    for (const { troupe } of both) await troupe.rebuild().then(() => troupe.knowledge("kb").sync());

    for (const file of copies) outdateCaches(file);
    for (const file of copies) damage(file, 0.5);

    for (const { waits, sources } of both) expect([await waits(), await sources()]).toEqual([["approval"], ["a.md"]]);

    const [{ troupe }] = both;
    await (await troupe.find("r")).approve();
    expect((await (await troupe.resume("r")).result()).status).toBe("completed");
  });

  it("are made again when only a reader meets the damage, and it is not given an empty answer", async () => {
    const { dir, copies } = await filledFolder();
    openDatabase(copies[0], "NORMAL").exec("UPDATE requests SET input = '{ torn'").close();

    expect(await (await open(dir)).waits()).toEqual(["approval"]);
  });

  it("are made again when a query of the user's meets the damage", async () => {
    const { dir, copies } = await filledFolder();
    const views = openDatabase(copies[0], "NORMAL");
    const page = views.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'requests'").pluck().get();
    const pages = views.pragma("page_count", { simple: true });
    views.close();
    DAMAGES.middle(copies[0], (Number(page) - 1.5) / (Number(pages) - 1));

    const { troupe } = await open(dir);
    expect([...(await troupe.sql("SELECT reason FROM requests"))]).toEqual([{ reason: "Go?" }]);
  });
});

describe("a damaged log", () => {
  const damages: Record<string, Damage> = {
    ...DAMAGES,
    "a commit's body": (file) => alter(file, "900 cents", "999 cents"),
    "a blob": (file) => alter(file, "to Ann", "to Bob"),
  };

  /** With `isKilled`, its last commit is still in the write-ahead log, as after a crash. */
  async function writtenLog(isKilled: boolean) {
    const [source, file] = [join(folder(), "log.db"), join(folder(), "log.db")];
    const events = [{ type: "t.x", data: { text: "900 cents".padEnd(1500) } }];

    const first = openSqliteLog(source);
    await Promise.all(Array.from({ length: 60 }, (_, n) => first.append(commit(`r${n}`, 1, { events }), NO_BLOBS)));
    await first.append(commit("r0", 2), new Map([["hash", '"to Ann"']]));
    await first.close();

    const second = openSqliteLog(source);
    if (isKilled) await second.append(commit("last", 1), NO_BLOBS);
    for (const suffix of isKilled ? ["", "-wal"] : [""]) copyFileSync(source + suffix, file + suffix);
    await second.close();
    return file;
  }

  async function using(file: string, work: (log: ReturnType<typeof openSqliteLog>) => Promise<unknown>) {
    const log = openSqliteLog(file, [file]);
    await work(log).finally(() => log.close());
  }

  const cases = Object.keys(damages).flatMap((name) => [false, true].map((isKilled) => ({ name, isKilled })));

  it.each(cases)("is named, and never written again: $name, killed: $isKilled", async ({ name, isKilled }) => {
    const file = await writtenLog(isKilled);
    damages[name](file, 0.5);

    const bytes = () =>
      ["", "-wal"].map((suffix) => (existsSync(file + suffix) ? readFileSync(file + suffix, "hex") : ""));
    const before = bytes();

    await expect(using(file, (log) => everything(log).then(() => log.blob("r0", "hash")))).rejects.toThrow(NAMED);
    await expect(using(file, (log) => log.append(commit("new", 1), NO_BLOBS))).rejects.toThrow(NAMED);
    await expect(using(file, (log) => log.erase([{ id: "t", stream: "r1", kind: "t", at: 1 }]))).rejects.toThrow(NAMED);

    rmSync(`${file}-damaged`);
    await expect(using(file, async (log) => log.verify?.())).rejects.toThrow(NAMED);
    expect(bytes().map((now, at) => now === before[at])).toEqual([true, true]);
  });

  it("is not taken for a new one when it has been emptied", async () => {
    const { dir } = await filledFolder();
    DAMAGES.emptied(join(dir, ".troupe/log.db"));

    await expect(openTroupe({ dir, env: {} })).rejects.toThrow(/damaged \(only 0 bytes are left\).*backup/);
  });
});
