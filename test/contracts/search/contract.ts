import { describe } from "vitest";
import { entriesContract } from "./entries.ts";
import { keywordsContract } from "./keywords.ts";
import type { Store } from "./store.ts";
import { vectorsContract } from "./vectors.ts";

export function searchContract(store: Store) {
  describe("entries", () => entriesContract(store));
  describe("keyword search", () => keywordsContract(store));
  describe("vectors", () => vectorsContract(store));
}
