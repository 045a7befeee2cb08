import { renameSync, rmSync } from "node:fs";
import { join as path } from "node:path";
import { describe, expect, it } from "vitest";
import { eventually } from "../support/eventually.ts";
import { write } from "../support/folder.ts";
import { DOCS, EMBEDDING, join, stage } from "./stage.ts";

const SHIPPING = "docs/shipping.txt";

/** A base whose embedding model answers only when it is let go. */
async function held(files = {}) {
  let gate = Promise.resolve();
  let letGo = () => {};

  const system = await stage({ ...DOCS, ...EMBEDDING, ...files }, { embed: () => gate.then(() => undefined) });
  const hold = () => {
    gate = new Promise((resolve) => {
      letGo = resolve;
    });
  };
  const asked = (text: string) => eventually(() => expect(system.embedded().join()).toContain(text));
  const send = (type: string, data: object) => system.troupe.send({ type: `knowledge.${type}`, to: "kb", data });

  return { ...system, hold, asked, send, letGo: () => letGo() };
}

describe("sources that overlap", () => {
  it.each([
    ["docs", SHIPPING],
    [SHIPPING, "docs"],
  ])("give a file the labels of the nearest, and settle, if %s comes first", async (...order) => {
    const { base, sources } = await stage();
    for (const source of order) await base.add(source, { labels: { from: source } });

    expect(await base.sync()).toMatchObject({ indexed: 0, unchanged: 2 });
    expect(await sources("parcels", { labels: { from: SHIPPING } })).toEqual([SHIPPING]);
  });

  it.each([
    ["docs", SHIPPING],
    [SHIPPING, "docs"],
  ])("keep a file when %s is removed", async (leaving, staying) => {
    const { base, sources } = await stage();
    for (const source of [leaving, staying]) await base.add(source, { labels: { from: source } });

    await base.remove(leaving);
    expect(await sources("parcels", { labels: { from: staying } })).toEqual([SHIPPING]);
  });
});

describe("a source that has gone", () => {
  it("is reported if it is a folder, and keeps its documents until it is back", async () => {
    const { base, dir, sources } = await stage();
    await base.add("docs");

    renameSync(path(dir, "docs"), path(dir, "away"));
    await base.sync();
    expect(await base.sync()).toMatchObject({ removed: 0, errors: [expect.stringContaining("kept")] });

    renameSync(path(dir, "away"), path(dir, "docs"));
    write(dir, { "docs/new.txt": "Walruses." });
    await base.sync();
    expect(await sources("walrus parcels")).toHaveLength(2);
  });

  it("is dropped if it is a file, and is found again when it is back", async () => {
    const { base, dir } = await stage();
    await base.add(SHIPPING);

    rmSync(path(dir, SHIPPING));
    expect([await base.sync(), await base.sync()]).toMatchObject([{ removed: 1 }, { errors: [] }]);

    write(dir, DOCS);
    expect(await base.sync()).toMatchObject({ indexed: 1 });
  });
});

describe("a document that is being embedded", () => {
  it("stays out if it is removed meanwhile, and can be added again", async () => {
    const { base, hold, asked, send, letGo, sources } = await held();
    const second = { source: "a.md", text: "Walruses." };
    await base.add({ source: "a.md", text: "Seals." });

    hold();
    const adding = base.add(second);
    await asked("Walruses");
    await send("remove", { sources: ["a.md"] });
    letGo();
    await adding;
    expect(await base.status()).toEqual([]);

    await base.add(second);
    expect(await sources("walrus")).toEqual(["a.md"]);
  });

  it("is found if its folder is removed and added again meanwhile", async () => {
    const { base, dir, hold, asked, send, letGo, sources } = await held();
    await base.add("docs");

    hold();
    write(dir, { [SHIPPING]: "Walruses." });
    const syncing = base.sync();
    await asked("Walruses");
    await send("remove", { sources: ["docs"] });
    await send("ingest", { sources: ["docs"] });
    letGo();
    await syncing;

    expect((await sources("walrus"))[0]).toBe(SHIPPING);
  });

  it("does not lend its cap to another request", async () => {
    const settings = { embedding: "script/one", models: { "script/one": { price: { input: 1000, output: 0 } } } };
    const { base, hold, asked, send, letGo, embedded } = await held({ "troupe.yaml": settings, "b.txt": "Walruses." });

    hold();
    const adding = base.add(SHIPPING);
    await asked("Parcels");
    await send("ingest", { sources: ["b.txt"], maxCost: 0.0001 });
    letGo();
    await adding;

    expect(embedded()).not.toContain("Walruses.");
  });

  it("counts once in the report of the sync that finishes it", async () => {
    const { base, dir, hold, asked, crash } = await held();
    hold();
    void base.add("docs").catch(() => {});
    await asked(".");
    await crash();

    const later = await join(dir);
    expect(await later.clock.until(later.base.sync())).toMatchObject({ indexed: 2, unchanged: 0 });
  });
});

it("files that are named one by one share requests to the model", async () => {
  const files = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`${n}.txt`, `Note ${n}`]));
  const { base, embeddings } = await stage({ ...EMBEDDING, ...files });

  expect(await base.add(Object.keys(files))).toMatchObject({ indexed: 60 });
  expect(embeddings.length).toBeLessThan(20);
});

it("a source that is added again keeps its labels", async () => {
  const { base, sources } = await stage();
  await base.add("docs", { labels: { team: "a" } });
  await base.add("docs");

  expect(await sources("parcels", { labels: { team: "a" } })).toEqual([SHIPPING]);
});

it("a prefix or a source may be written as any path to it, with its accents in either form", async () => {
  const { base, dir, sources } = await stage({ "docs/cafe\u0301.md": "Walruses." });
  await base.add("docs");

  for (const prefix of ["./docs/", path(dir, "docs"), "docs/café"]) {
    expect(await sources("walrus", { prefix }), prefix).toHaveLength(1);
  }
  expect(await base.usedBy("docs/café.md")).toEqual([]);
});
