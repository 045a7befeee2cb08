// The Cranfield collection, and how well an index ranks it. Benchmarks use this file too, so it must not import vitest.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { IndexChange, SearchIndex } from "../../../infra/search/port.ts";
import { outsideData } from "../../support/outside-data.ts";

type Document = { id: string; title: string; text: string };
type Question = { text: string; relevant: string[] };

export const LAYOUTS = ["plain", "titled", "plain, split", "titled, split"] as const;
const PASSAGE_CHARACTERS = 1000;

export const documents = () => read<Document>("documents.jsonl");
export const questions = () => read<Question>("queries.jsonl");

/** Each abstract begins with its title. A titled one has that as its heading too, as Markdown would. */
export function cranfield(layout: (typeof LAYOUTS)[number]): IndexChange[] {
  return documents().map(({ id, title, text }) => {
    const heading = layout.startsWith("titled") ? title : undefined;
    const texts = layout.endsWith("split") ? split(text) : [text];
    const passages = texts.map((piece, index) => ({ text: piece, heading, key: `${id}.${index}` }));

    return { type: "put", collection: layout, source: id, title: heading, labels: {}, passages };
  });
}

export function ndcg(index: SearchIndex, collection: string): Promise<number> {
  return ndcgOf(async (query) => (await index.keyword(query, { collection, limit: 30 })).map(({ source }) => source));
}

/** Mean nDCG@10 with binary gain. A document stands where its best passage does. */
export async function ndcgOf(search: (query: string) => Promise<string[]>): Promise<number> {
  const gain = (isRelevant: boolean[]) =>
    isRelevant.slice(0, 10).reduce((sum, counts, rank) => sum + Number(counts) / Math.log2(rank + 2), 0);

  const asked = questions();
  let total = 0;

  for (const { text, relevant } of asked) {
    const ranked = new Set(await search(text));
    total += gain([...ranked].map((id) => relevant.includes(id))) / gain(relevant.map(() => true));
  }
  return total / asked.length;
}

/** Into pieces of like length, at the ends of sentences. */
function split(text: string): string[] {
  const size = text.length / Math.ceil(text.length / PASSAGE_CHARACTERS);
  const pieces: string[] = [];
  let offset = 0;

  for (const sentence of text.split(/(?<= \. )/)) {
    const index = Math.floor((offset + sentence.length / 2) / size) || 0;
    pieces[index] = (pieces[index] ?? "") + sentence;
    offset += sentence.length;
  }
  return pieces.filter(Boolean);
}

function read<Line>(file: string): Line[] {
  const lines = readFileSync(join(outsideData ?? "", "data", "cranfield", file), "utf8")
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}
