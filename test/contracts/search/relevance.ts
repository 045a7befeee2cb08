import { expect, it } from "vitest";
import { cranfield, ndcg } from "./cranfield.ts";
import { filled, type Store } from "./store.ts";

/** `npm run bench:search` measures every layout on both engines. */
export function relevanceContract(store: Store, layouts: Parameters<typeof cranfield>[0][]) {
  it.each(layouts)("has an nDCG@10 of at least 0.39: %s", async (layout) => {
    expect(await ndcg(await filled(store, cranfield(layout)), layout)).toBeGreaterThanOrEqual(0.39);
  });
}
