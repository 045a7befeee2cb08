import { rmSync, utimesSync } from "node:fs";
import { join as path } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { systemClock } from "../../infra/clock/system.ts";
import { docx, PNG, paragraph, pdf } from "../reading/documents.ts";
import { project, write } from "../support/folder.ts";
import { listen } from "../support/model-server/loopback.ts";
import { history } from "../support/troupe.ts";
import { DOCS, EMBEDDING, join, stage } from "./stage.ts";

describe("adding", () => {
  it("makes a folder's documents findable by their stems, with citations", async () => {
    const { base, search } = await stage();

    expect(await base.add("docs")).toMatchObject({ indexed: 2, leftOut: [], errors: [] });
    expect(await search("leaving parcel")).toMatchObject([{ citation: "docs/shipping.txt:1" }]);
    expect((await search("voucher"))[0]).toMatchObject({
      source: "docs/refunds.md",
      heading: expect.stringContaining("Refunds"),
    });
  });

  it("records each document's life as events", async () => {
    const { base, troupe } = await stage({ ...DOCS, ...EMBEDDING });
    await base.add("docs/shipping.txt");

    const types = (await history(troupe)).map(({ type }) => type).filter((type) => type.startsWith("document."));
    expect(types).toEqual(
      ["received", "extracted", "chunked", "embedded", "indexed"].map((type) => `document.${type}`),
    );
  });

  it("gives a reason for each file that it leaves out, and goes on with the rest", async () => {
    const { base, search } = await stage({
      "docs/empty.md": "",
      "docs/locked.pdf": pdf([["Secret"]], { isEncrypted: true }),
      "docs/torn.docx": docx(paragraph("Half")).subarray(0, 60),
      "docs/photo.png": PNG,
      "docs/scan.pdf": pdf([[]]),
      "docs/terms.pdf": pdf([["Preamble"], ["Arbitration is in Lisbon."]]),
      "docs/.gitignore": "built/\n",
      "docs/built/copy.md": "Arbitration",
      "docs/.env": "KEY=arbitration",
    });
    await base.add("docs");

    const reasons = Object.fromEntries((await base.status()).map(({ source, reason }) => [source, reason]));
    expect(reasons).toMatchObject({
      "docs/empty.md": expect.stringMatching(/empty/i),
      "docs/locked.pdf": expect.stringMatching(/encrypted/i),
      "docs/torn.docx": expect.stringMatching(/corrupt/i),
      "docs/photo.png": expect.stringMatching(/binary/i),
      "docs/scan.pdf": expect.stringMatching(/no text/i),
    });
    expect(await search("arbitration")).toMatchObject([{ citation: "docs/terms.pdf, page 2" }]);
  });

  it("finds files as people save them like clean ones", async () => {
    const text = "# Café\n\nCrème brûlée is served.\n";
    const { base, search } = await stage({
      "docs/clean.md": text,
      "docs/LOUD.MD": `\ufeff${text.replaceAll("\n", "\r\n")}`,
      "docs/wide é.md": Buffer.from(`\ufeff${text}`, "utf16le"),
      "docs/old.md": Buffer.from(text, "latin1"),
    });
    await base.add("docs");

    const found = (await search("creme brulee")).map(({ text, lines, heading }) => ({ text, lines, heading }));
    expect(found).toEqual(Array(4).fill(found[0]));
  });

  it("takes documents themselves, and narrows a search by label or prefix", async () => {
    const { base, sources } = await stage();
    await base.add("docs", { labels: { team: "support" } });
    await base.add({ source: "memo.md", text: "Parcels are heavy." }, { labels: { team: "depot" } });

    expect(await sources("parcels", { labels: { team: "depot" } })).toEqual(["memo.md"]);
    expect(await sources("parcels", { prefix: "docs/" })).toEqual(["docs/shipping.txt"]);
  });

  it("says that a path is not there, and does not follow it", async () => {
    const { base } = await stage();

    expect((await base.add(["dcos", "docs"])).errors).toEqual(['There is no file or folder "dcos".']);
    expect((await base.sync()).errors).toEqual([]);
  });
});

describe("a sync", () => {
  it("redoes only what changed, and drops what was deleted", async () => {
    const { base, dir, sources } = await stage({ ...DOCS, "docs/old.txt": "Telex", "docs/touched.txt": "Same" });
    await base.add("docs");

    write(dir, { "docs/shipping.txt": "Crates leave on Fridays.", "docs/new.txt": "Drones" });
    rmSync(path(dir, "docs/old.txt"));
    utimesSync(path(dir, "docs/touched.txt"), 1, 1);

    expect(await base.sync()).toMatchObject({ indexed: 2, unchanged: 2, removed: 1 });
    expect(await sources("telex tuesdays")).toEqual([]);
    expect((await sources("crates drones")).sort()).toEqual(["docs/new.txt", "docs/shipping.txt"]);
  });

  it("does not bring back what was removed", async () => {
    const { base, sources } = await stage();
    await base.add("docs");

    await expect(base.remove("docs/refunds.md")).rejects.toThrow('is part of "docs"');
    expect(await base.remove("./docs/")).toMatchObject({ removed: 2 });
    await base.sync();

    expect([await base.status(), await sources("parcels")]).toEqual([[], []]);
  });

  it.each(["being read", "in line", "not yet begun"])("removes an upload that is %s", async (phase) => {
    const { troupe, base, sources } = await stage();
    const send = (type: string, data: object) => troupe.send({ type, to: "kb", data });
    const upload = (source: string, text: string) => ({ source, text });
    const others = Array.from({ length: phase === "in line" ? 64 : 1 }, (_, n) => upload(`${n}.txt`, "Kept."));
    const doomed = upload("doomed.txt", "Parcels.");

    await send("knowledge.ingest", { documents: phase === "not yet begun" ? others : [...others, doomed] });
    await Promise.all([
      phase === "not yet begun" && send("knowledge.ingest", { documents: [doomed] }),
      base.remove("doomed.txt"),
    ]);

    expect(await sources("parcels")).toEqual([]);
    expect(await base.status()).toHaveLength(others.length);
  });

  it("finishes an ingest that was killed at any commit, and pays for no recorded vector again", async () => {
    for (let at = 1, hasEnded = false; !hasEnded; at++) {
      const dir = project({ ...DOCS, ...EMBEDDING });
      const first = await join(dir);
      let commits = 0;

      const killed = new Promise<false>((resolve) => {
        first.log.watch(() => void (++commits === at && first.crash().then(() => resolve(false))));
      });
      hasEnded = await Promise.race([killed, first.base.add("docs").then(() => commits < at)]);

      const second = await join(dir);
      const paid = (await history(second.troupe)).filter(({ type }) => type === "document.embedded").length;
      await second.clock.until(second.base.sync());

      expect((await second.base.status()).map(({ status, reason }) => [status, reason])).toEqual(
        Array(2).fill(["indexed", null]),
      );
      expect((await history(second.troupe)).filter(({ type }) => type === "document.embedded")).toHaveLength(2);
      if (paid === 2) expect(second.embedded()).toEqual([]);
      expect((await second.sources("parcels"))[0]).toBe("docs/shipping.txt");
    }
  });
});

describe("a search", () => {
  it("of a base that is not there suggests one that is", async () => {
    const { base, troupe } = await stage();
    await base.add("docs");

    await expect(troupe.knowledge("kv").search("x").next()).rejects.toThrow('Did you mean "kb"');
  });

  it("gives any number of results in order, and stops when it is cancelled", async () => {
    const { base, search } = await stage({});
    await base.add(Array.from({ length: 60 }, (_, n) => ({ source: `${n}.txt`, text: `apple ${"pie ".repeat(n)}` })));

    const scores = (await search("apple", { limit: 60 })).map(({ score }) => score);
    expect(scores).toHaveLength(60);
    expect(scores).toEqual(scores.toSorted((a, b) => b - a));

    const controller = new AbortController();
    const results = base.search("apple", { limit: 60, signal: controller.signal });
    await results.next();
    controller.abort(new Error("Enough"));
    await expect(results.next()).rejects.toThrow("Enough");
  });
});

describe("a site", () => {
  async function site(pages: Record<string, string[]>) {
    const server = await listen(({ path: name }) => {
      const links = pages[name]?.map((link) => `<a href="${link}">Link</a>`).join("");
      const page = `<html><body><main><p>This is page ${name.slice(1) || "home"}.</p>${links}</main></body></html>`;
      return links === undefined
        ? { status: 404, headers: {}, writes: [] }
        : { status: 200, headers: { "content-type": "text/html" }, writes: [page] };
    });
    onTestFinished(server.close);

    const system = await stage({}, { adapters: { clock: systemClock } });
    const held = async () => (await system.base.status()).map(({ source }) => new URL(source).pathname);
    return { ...system, url: server.url, held };
  }

  it("is crawled to a depth, and loses a page that nothing links to any more", async () => {
    const pages: Record<string, string[]> = { "/": ["/a", "/b"], "/a": ["/deep"], "/b": ["/"], "/deep": [] };
    const { base, url, held } = await site(pages);

    await base.add(url, { crawl: { depth: 1, rate: 1000 } });
    expect(await held()).toEqual(["/", "/a", "/b"]);

    pages["/"] = ["/a"];
    expect(await base.sync()).toMatchObject({ removed: 1 });
    expect(await held()).toEqual(["/", "/a"]);
  });

  it("with more pages than were allowed says so", async () => {
    const { base, url, held } = await site({ "/": ["/a", "/b"], "/a": [], "/b": [] });
    const { warnings } = await base.add(url, { crawl: { pages: 2, rate: 1000 } });

    expect(warnings).toEqual([expect.stringContaining("more pages than the 2")]);
    expect(await held()).toEqual(["/", "/a"]);
  });
});
