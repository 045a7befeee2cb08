import type { Search, SearchResult } from "../../commands/knowledge.ts";
import { modelOf } from "../../events/passage.ts";
import type { Found, Hit, SearchIndex } from "../../infra/search/port.ts";
import type { Settings } from "../project/settings/settings.ts";
import { baseCollection } from "../search/changes.ts";
import type { Customer, Embedder } from "../search/embedder.ts";
import type { Indexer } from "../search/indexer.ts";
import { rank } from "../search/ranking.ts";
import type { Bases } from "./bases.ts";
import { prefixName } from "./intake.ts";

/** The first results in full, and what to ask `fetch` for to have the rest. */
export interface Answer {
  results: SearchResult[];
  rest: Hit[];
  warning?: string;
}

interface Parts {
  dir: string;
  settings: Settings;
  bases: Bases;
  indexer: Indexer;
  embedder: Embedder;
}

export class Searcher {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async search(base: string, search: Search, customer: Customer, first = search.limit): Promise<Answer> {
    await this.#parts.bases.ensure(base);
    return this.#parts.indexer.read((index) => this.#searchIn(index, base, search, customer, first));
  }

  fetch(base: string, hits: Hit[]): Promise<SearchResult[]> {
    return this.#parts.indexer.read(async (index) => resultsOf(hits, await index.passages(baseCollection(base), hits)));
  }

  async #searchIn(
    index: SearchIndex,
    base: string,
    { query, ...scope }: Search,
    customer: Customer,
    first: Search["limit"],
  ): Promise<Answer> {
    const { dir, settings, embedder } = this.#parts;
    const collection = baseCollection(base);

    // A query must be embedded as the documents were, which is not yet as the settings say if they have just changed.
    const space = settings.embedding && (await index.spaceOf(collection));

    // Some file systems keep accents apart from their letters.
    const prefix = prefixName(scope.prefix ?? "", dir);
    const prefixes = [...new Set([prefix.normalize("NFC"), prefix.normalize("NFD")])];
    const scopes = prefixes.map((each) => ({ ...scope, collection, prefix: each || undefined }));

    const question = { query, scopes, embedding: space ? modelOf(space) : undefined };
    const { hits, warning } = await rank(question, index, embedder, customer);
    const isUnembedded = settings.embedding && !space;

    return {
      results: resultsOf(hits, await index.passages(collection, hits.slice(0, first))),
      rest: hits.slice(first),
      warning: isUnembedded
        ? `Only words were searched, since ${base} has no vectors yet. Run: troupe kb sync ${base}`
        : warning,
    };
  }
}

function resultsOf(hits: Hit[], found: Found[]): SearchResult[] {
  const scores = new Map(hits.map(({ source, index, score }) => [`${index} ${source}`, score]));

  return found.map(({ source, index, text, title, heading, lines, page }) => {
    const score = scores.get(`${index} ${source}`) ?? 0;
    return { source, text, score, citation: source + placeOf({ heading, lines, page }), title, heading, lines, page };
  });
}

function placeOf({ heading, lines, page }: Pick<Found, "heading" | "lines" | "page">): string {
  if (page !== undefined) return `, page ${page}`;
  if (lines) return lines[0] === lines[1] ? `:${lines[0]}` : `:${lines[0]}-${lines[1]}`;
  return heading ? `, ${heading}` : "";
}
