import type { SearchOptions } from "../../services/knowledge/handle.ts";
import { type Files, project } from "../support/folder.ts";
import { collect, open } from "../support/troupe.ts";

export const DOCS = {
  "docs/refunds.md": "# Refunds\n\nMoney is returned within thirty days.\n\n## Gifts\n\nVouchers are never refunded.\n",
  "docs/shipping.txt": "Parcels leave the warehouse on Tuesdays.\n",
};

export const EMBEDDING = { "troupe.yaml": { embedding: "script/one" } };

/** A folder, and a handle on its base "kb", which is not made yet. */
export async function stage(files: Files = DOCS, options: Parameters<typeof open>[1] = {}) {
  return join(project(files), options);
}

export async function join(dir: string, options: Parameters<typeof open>[1] = {}) {
  const system = await open(dir, options);
  const base = system.troupe.knowledge("kb");
  const search = (query: string, more?: SearchOptions) => collect(base.search(query, more));

  return {
    ...system,
    dir,
    base,
    search,
    sources: async (query: string, more?: SearchOptions) => (await search(query, more)).map(({ source }) => source),
    embedded: () => system.embeddings.flatMap(({ texts }) => texts),
  };
}
