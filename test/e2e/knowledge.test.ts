import { expect, it } from "vitest";
import { DOCS } from "../knowledge/stage.ts";
import { cli } from "../support/cli.ts";
import { folder, write } from "../support/folder.ts";

const PRELOAD = new URL("../support/kill-at.mjs", import.meta.url).href;

it("fills, searches and syncs a knowledge base in a folder with no settings and no key", async () => {
  const dir = folder({ ...DOCS, "docs/empty.md": "" });

  expect(await cli(dir, ["kb", "add", "kb", "docs"])).toMatchObject({
    status: 0,
    stdout: "kb: 2 indexed, 1 skipped.\n",
    stderr: expect.stringContaining("skipped docs/empty.md"),
  });

  write(dir, { "docs/shipping.txt": "Parcels leave on Fridays.\n" });
  expect((await cli(dir, ["kb", "sync", "kb", "--json"])).json()).toMatchObject({ indexed: 1 });
  expect((await cli(dir, ["kb", "search", "kb", "parcel", "--json"])).json()).toMatchObject([
    { source: "docs/shipping.txt", text: "Parcels leave on Fridays.", score: expect.any(Number) },
  ]);
});

it("resumes an ingest after SIGKILL", async () => {
  const dir = folder(Object.fromEntries(Array.from({ length: 150 }, (_, n) => [`docs/${n}.txt`, `Number ${n}.`])));

  const killed = await cli(dir, ["kb", "add", "kb", "docs"], {
    KILL_AT: "after:6",
    NODE_OPTIONS: `--import ${PRELOAD}`,
  });
  expect(killed.signal).toBe("SIGKILL");
  expect((await cli(dir, ["resume"])).status).toBe(0);

  const documents = (await cli(dir, ["kb", "status", "kb", "--json"])).json();
  expect(documents.map(({ status }: { status: string }) => status)).toEqual(Array(150).fill("indexed"));
});

it("keeps each subject's memory apart", async () => {
  const dir = folder();
  const recall = async (...more: string[]) => (await cli(dir, ["memory", "recall", "tea", "--json", ...more])).json();

  await cli(dir, ["memory", "add", "Likes tea.", "--subject", "ann"]);
  expect(await Promise.all([recall("--subject", "ann"), recall()])).toMatchObject([[{ text: "Likes tea." }], []]);
});
