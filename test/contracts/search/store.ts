// What the parts of the contract share: opening an index, and saying changes briefly.
import { onTestFinished } from "vitest";
import type { Entry, IndexChange, Ref, Scope, SearchIndex } from "../../../infra/search/port.ts";

export type Connect = () => SearchIndex | Promise<SearchIndex>;
/** Makes a fresh, empty store, and gives a function that opens one more connection to it. */
export type Store = () => Promise<Connect>;

export const ALL: Scope = { collection: "kb", limit: 10 };

export async function open(connect: Connect, source = "log 1") {
  const index = await connect();
  onTestFinished(() => index.close());

  await index.prepare(source);
  return index;
}

export async function filled(store: Store, changes: IndexChange[]) {
  const index = await open(await store());

  await write(index, changes);
  return index;
}

export async function write(index: SearchIndex, changes: IndexChange[]) {
  const from = await index.checkpoint();
  if (!(await index.write(from, String(Number(from) + 1), changes))) throw new Error("The write was refused.");
}

/** Each passage's key is its text. */
export function put(source: string, texts: string | string[], fields: Partial<Entry> = {}): IndexChange {
  const passages = [texts].flat().map((text) => ({ text, key: text.slice(0, 100) }));
  return { type: "put", collection: "kb", source, labels: {}, passages, ...fields };
}

export function remove(source: string, collection = "kb"): IndexChange {
  return { type: "remove", collection, source };
}

export function embed(byKey: Record<string, ArrayLike<number>>, space = "model", collection = "kb"): IndexChange {
  const vectors = Object.values(byKey).map((vector) => Float32Array.from(vector));
  return { type: "vectors", collection, space, keys: Object.keys(byKey), vectors };
}

export const sources = async (refs: Promise<Ref[]>) => (await refs).map(({ source }) => source);
export const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));
