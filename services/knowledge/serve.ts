// What a host of knowledge does for documents, for agents and for other processes.
import {
  EMBED_PASSAGES,
  EXTRACT,
  FETCH_RESULTS,
  type PassagesEmbedded,
  type PassagesToEmbed,
  RECALL_PASSAGES,
  SEARCH,
  type Search,
} from "../../commands/knowledge.ts";
import type { Reading } from "../../commands/reading.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Hit } from "../../infra/search/port.ts";
import { pack } from "../models/vectors.ts";
import { extractIfChanged } from "../reading/extract.ts";
import { serveCalls } from "../search/calls.ts";
import { baseCollection, embeddedText, keyOf } from "../search/changes.ts";
import { customerOf, type Embedder } from "../search/embedder.ts";
import type { Indexer } from "../search/indexer.ts";
import type { Searcher } from "./searcher.ts";

interface Parts {
  bus: Bus;
  indexer: Indexer;
  embedder: Embedder;
  searcher: Searcher;
}

export function serveKnowledge({ bus, indexer, embedder, searcher }: Parts): void {
  bus.serve<{ base: string; search: Search; first?: number }>(SEARCH, ({ base, search, first }, signal) =>
    searcher.search(base, search, { signal }, first),
  );
  bus.serve<{ base: string; hits: Hit[] }>(FETCH_RESULTS, ({ base, hits }) => searcher.fetch(base, hits));

  serveCalls<{ source: string; base64: string; known?: string }, Reading>(bus, EXTRACT, ({ input }, signal) =>
    extractIfChanged(input.source, Buffer.from(input.base64, "base64"), { known: input.known, signal }),
  );

  serveCalls<{ base: string; source: string }, Reading>(bus, RECALL_PASSAGES, async ({ input: { base, source } }) => {
    const found = await indexer.read((index) => index.entry({ collection: baseCollection(base), source }));
    const passages = found.map(({ text, heading, lines, page }) => ({ text, heading, lines, page }));

    if (!found[0]) return { status: "gone" };
    return { status: "extracted", hash: "", format: "index", title: found[0].title, passages };
  });

  serveCalls<PassagesToEmbed, PassagesEmbedded>(bus, EMBED_PASSAGES, async (call, signal) => {
    const { embedding, title, passages, caps } = call.input;
    const texts = passages.map((passage) => embeddedText(title, passage));

    const made = await embedder.documents(embedding, texts, customerOf(call, caps, signal));
    return "error" in made ? made : { keys: texts.map(keyOf), vectors: pack(made.vectors), cost: made.cost };
  });
}
