// The vectors here are made up, so these say nothing of how well any model's serve.
import { mkdirSync, renameSync } from "node:fs";
import { describe, expect, it, vi } from "vitest";
import { write } from "../support/folder.ts";
import type { Embed } from "../support/scripted-model.ts";
import { DOCS, EMBEDDING, join, stage } from "./stage.ts";

const FILES = { ...DOCS, ...EMBEDDING };

/** To this model, a lorry is a parcel. */
const bySense: Embed = ({ texts }) => texts.map((text) => (/parcel|lorry/i.test(text) ? [1, 0] : [0, 1]));
const down: Embed = () => ({ error: { code: "overload", message: "It is overloaded." } });

describe("with embeddings", () => {
  it("a search finds by meaning, and puts first what both ways find", async () => {
    const { base, sources } = await stage({ ...FILES, "docs/fleet.txt": "The lorry is blue." }, { embed: bySense });
    await base.add("docs");

    expect((await sources("lorry")).slice(0, 2)).toEqual(["docs/fleet.txt", "docs/shipping.txt"]);
  });

  it("many documents share a request", async () => {
    const { base, embeddings } = await stage(EMBEDDING);
    await base.add(Array.from({ length: 60 }, (_, n) => ({ source: `${n}.txt`, text: `Note ${n}` })));

    expect(embeddings.length).toBeLessThan(10);
  });

  it("a text is paid for once, in whatever file or base", async () => {
    const { base, dir, troupe, embedded } = await stage(FILES);
    await base.add("docs");
    const paid = embedded().length;

    write(dir, { "docs/copy.txt": DOCS["docs/shipping.txt"] });
    await base.sync();
    await troupe.knowledge("other").add("docs");

    expect(embedded()).toHaveLength(paid);
  });

  it("making the index again calls no model", async () => {
    const { base, troupe, search, embeddings } = await stage(FILES, { embed: bySense });
    await base.add("docs");
    const [found, calls] = [await search("lorry"), embeddings.length];

    await troupe.rebuild();

    expect(await search("lorry")).toEqual(found);
    expect(embeddings).toHaveLength(calls);
  });

  it("words alone answer while the model is down, and a sync gets the vectors later", async () => {
    const embed = vi.fn(down);
    const { base, clock, sources, dir, crash } = await stage(FILES, { embed });
    const onWarning = vi.fn();

    expect(await clock.until(base.add("docs"))).toMatchObject({
      indexed: 2,
      warnings: [expect.stringContaining("no vectors")],
    });
    expect(await clock.until(sources("parcels", { onWarning }))).toEqual(["docs/shipping.txt"]);
    expect(onWarning).toHaveBeenCalledWith(expect.stringContaining("Only words"));

    await crash();
    await clock.advance(3_600_000);
    const later = await join(dir, { embed: bySense, adapters: { clock } });

    expect(await later.base.sync()).toMatchObject({ warnings: [] });
    expect((await later.sources("lorry"))[0]).toBe("docs/shipping.txt");
  });

  it("an ingest stays under its cap", async () => {
    const settings = { embedding: "script/one", models: { "script/one": { price: { input: 1_000_000, output: 0 } } } };
    const { base, embeddings } = await stage({ ...DOCS, "troupe.yaml": settings });

    expect(await base.add("docs", { maxCost: 1 })).toMatchObject({
      indexed: 2,
      cost: 0,
      warnings: [expect.stringContaining("cap")],
    });
    expect(embeddings).toEqual([]);
  });
});

describe("a new model", () => {
  it("is swapped in whole, and the old one serves until then", async () => {
    const first = await stage(FILES, { embed: bySense });
    await first.base.add("docs");
    await first.crash();

    let refuses = true;
    const embed: Embed = (batch, signal) => {
      if (batch.model.endsWith("one")) return bySense(batch, signal);
      if (refuses && batch.texts.some((text) => text.includes("Parcels")))
        return { error: { code: "bad_request", message: "No." } };
      return batch.texts.map((text) => (/voucher|lorry/i.test(text) ? [1, 0, 0] : [0, 1, 0]));
    };
    write(first.dir, { "troupe.yaml": { embedding: "script/two" } });
    const { base, sources } = await join(first.dir, { embed });

    await base.sync();
    expect((await sources("lorry"))[0]).toBe("docs/shipping.txt");

    refuses = false;
    await base.sync();
    expect((await sources("lorry"))[0]).toBe("docs/refunds.md");
  });
});

describe("what has been paid for", () => {
  it("serves a file that was moved, and copies that arrive together", async () => {
    const copies = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`docs/${n}.txt`, "The same."]));
    const first = await stage({ ...EMBEDDING, ...copies });
    await first.base.add("docs");
    expect(first.embedded()).toEqual(["The same."]);
    await first.crash();

    renameSync(`${first.dir}/docs`, `${first.dir}/inner`);
    mkdirSync(`${first.dir}/docs`);
    renameSync(`${first.dir}/inner`, `${first.dir}/docs/inner`);

    const later = await join(first.dir);
    expect(await later.base.sync()).toMatchObject({ indexed: 40, removed: 40 });
    expect(later.embedded()).toEqual([]);
  });

  it("by a run is in its usage", async () => {
    const settings = { embedding: "script/one", models: { "script/one": { price: { input: 1000, output: 0 } } } };
    const { troupe } = await stage({
      "troupe.yaml": settings,
      "agents/a.yaml": { instructions: "Help.", memory: true },
    });

    expect((await (await troupe.start({ agent: "a", task: "Hello." })).result()).usage.cost).toBeGreaterThan(0);
  });
});
