// Prints what a user of the built library sees: from files to results, with the log and its fsyncs.
import { rmSync } from "node:fs";
import type { Troupe } from "../../../services/system/troupe.ts";
import { documents, ndcgOf, questions } from "../../contracts/search/cranfield.ts";
import { randomNumbers } from "../../contracts/search/random.ts";
import { startPostgres } from "../../support/servers/postgres.ts";
import { newFolder, writeProject } from "../folder.mjs";
import { measure } from "./stage.ts";

const { createTroupe } = await import(new URL("../../../dist/index.js", import.meta.url).href);

const random = randomNumbers(1);
const sentences = documents().flatMap(({ text }) => text.split(" . "));
const queries = questions().map(({ text }) => text);
const passage = () => Array.from({ length: 6 }, () => sentences[Math.floor(random() * sentences.length)]).join(" . ");
const numbered = (count: number) => Array.from({ length: count }, (_, id) => ({ id: String(id), text: passage() }));

type Files = { id: string; text: string }[];

async function inFolder(engine: string, files: Files, settings: string, work: (troupe: Troupe) => unknown) {
  const server = engine === "postgres" ? await startPostgres({ pgvector: true }) : undefined;
  const dir = newFolder();
  writeProject(dir, {
    "troupe.yaml": settings,
    ...Object.fromEntries(files.splice(0).map(({ id, text }) => [`docs/${id}.txt`, text])),
  });

  const troupe = await createTroupe({ dir, env: { TROUPE_STORE: await server?.createDatabase() } });
  try {
    await work(troupe);
  } finally {
    await troupe.close();
    await server?.close();
    rmSync(dir, { recursive: true, force: true });
  }
}

async function search(troupe: Troupe, query: string, limit: number) {
  const sources: string[] = [];
  for await (const { source } of troupe.knowledge("kb").search(query, { limit })) sources.push(source);
  return sources;
}

export async function product(engine: string) {
  await inFolder(engine, documents(), "", async (troupe) => {
    await measure("ingest Cranfield's 1,400 files", ["docs"], (path) => troupe.knowledge("kb").add(path));

    const ids = async (query: string) => (await search(troupe, query, 30)).map((path) => path.slice(5, -4));
    console.log(`nDCG@10 ${(await ndcgOf(ids)).toFixed(4)}`);
  });

  if (engine === "postgres") return;

  await inFolder(engine, numbered(10_000), "embedding: { model: script/bench, dimensions: 768 }", async (troupe) => {
    const megabytes: number[] = [];
    const onProgress = ({ done }: { done: number }) => {
      if (done >= 2000 * (megabytes.length + 1)) megabytes.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
    };

    await measure("ingest and embed 10,000 files", ["docs"], (path) =>
      troupe.knowledge("kb").add(path, { onProgress }),
    );
    console.log(`resident MB after each 2,000: ${megabytes.join(", ")}`);
    await measure("hybrid search", queries, (query) => search(troupe, query, 10));

    const memory = troupe.memory();
    for (let page = 0; page < 100; page++) await Promise.all(numbered(100).map(({ text }) => memory.add(text)));
    await measure("recall, of 10,000 entries", queries, (query) => memory.recall(`${query}?`));
  });
}
