// Prints how long an index takes to write and to search, as it grows.
// A passage is six of Cranfield's sentences, drawn at random, with a random vector. The queries are Cranfield's.
import type { IndexChange, SearchIndex } from "../../../infra/search/port.ts";
import { documents, questions } from "../../contracts/search/cranfield.ts";
import { randomNumbers, randomVector } from "../../contracts/search/random.ts";
import { measure, write } from "./stage.ts";

const [DIMENSIONS, PAGE, SUBJECTS, LIMIT] = [768, 1000, 10_000, 30];

const random = randomNumbers(1);
const sentences = documents().flatMap(({ text }) => text.split(" . "));
const queries = questions().map(({ text }) => ({ text, vector: randomVector(random, DIMENSIONS) }));
const range = (length: number, from = 0) => Array.from({ length }, (_, index) => from + index);

function entry(collection: string, id: number, size: number, length: number): IndexChange[] {
  const sentence = () => sentences[Math.floor(random() * sentences.length)];
  const passages = range(size).map((index) => ({
    key: `${collection}/${id}/${index}`,
    text: range(length).map(sentence).join(" . "),
  }));
  const [keys, vectors] = [passages.map(({ key }) => key), passages.map(() => randomVector(random, DIMENSIONS))];

  return [
    { type: "put", collection, source: `doc/${id}`, labels: { tenth: String(id % 10) }, passages },
    { type: "vectors", collection, space: "model", keys, vectors },
  ];
}

async function grow(index: SearchIndex, from: number, to: number) {
  const megabytes: number[] = [];

  await measure(`make and write 1,000 passages, up to ${to}`, range((to - from) / PAGE, from / PAGE), async (page) => {
    await write(
      index,
      range(PAGE / 5, (page * PAGE) / 5).flatMap((id) => entry("large", id, 5, 6)),
    );
    if (page % 10 === 9) megabytes.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
  });
  console.log(`resident MB after each 10,000: ${megabytes.join(", ")}`);
}

async function search(index: SearchIndex, size: number) {
  const scope = { collection: "large", limit: LIMIT };
  const filtered = { ...scope, labels: { tenth: "3" } };
  const few = queries.slice(0, 40);
  const longest = sentences.join(" ").slice(0, 10_000);

  await measure(`${size}: keyword`, queries, ({ text }) => index.keyword(text, scope));
  await measure(`${size}: vector`, queries, ({ vector }) => index.nearest(vector, "model", scope));
  await measure(`${size}: hybrid`, size > 10_000 ? few : queries, (query) => hybrid(index, "large", query));
  await measure(`${size}: keyword, filtered to a tenth`, few, ({ text }) => index.keyword(text, filtered));
  await measure(`${size}: vector, filtered to a tenth`, few, ({ vector }) => index.nearest(vector, "model", filtered));
  await measure(`${size}: 10,000 characters`, [longest], (text) => index.keyword(text, scope));
  await measure(`${size}: only stop words`, ["of the", "to be or not to be"], (text) => index.keyword(text, scope));
}

async function hybrid(index: SearchIndex, collection: string, { text, vector }: (typeof queries)[number]) {
  const scope = { collection, limit: LIMIT };
  const hits = await Promise.all([index.keyword(text, scope), index.nearest(vector, "model", scope)]);

  return index.passages(collection, hits.flat().slice(0, 10));
}

function recall(index: SearchIndex, collection: string, query: (typeof queries)[number]) {
  return Promise.all([index.latest({ collection, limit: 100 }), hybrid(index, collection, query)]);
}

async function remember(index: SearchIndex) {
  await measure("write 3 memories for each of 250 subjects", range(SUBJECTS / 250), (page) =>
    write(
      index,
      range(750, page * 750).flatMap((id) => entry(`subject ${id % SUBJECTS}`, id, 1, 1)),
    ),
  );
  await measure("recall, among 10,000 subjects", queries, (query) =>
    recall(index, `subject ${Math.floor(random() * SUBJECTS)}`, query),
  );
}

export async function speed(index: SearchIndex, sizes: number[]) {
  for (const [step, size] of sizes.entries()) {
    await grow(index, sizes[step - 1] ?? 0, size);
    await search(index, size);
  }
  await remember(index);

  await measure("write no change", range(200), () => write(index, []));
  await measure("replace an entry of 5 passages", range(20), (id) => write(index, entry("large", id * 7, 5, 6)));
  await measure("remove 100 such entries at once", [range(100, 1000)], (ids) =>
    write(
      index,
      ids.map((id) => ({ type: "remove", collection: "large", source: `doc/${id}` })),
    ),
  );
}
