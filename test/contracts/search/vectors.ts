import { expect, it } from "vitest";
import type { Scope } from "../../../infra/search/port.ts";
import { randomNumbers, randomVector } from "./random.ts";
import { ALL, embed, filled, open, put, remove, type Store, sources, times, write } from "./store.ts";

const EAST = Float32Array.of(1, 0);
const NORTH = Float32Array.of(0, 1);

export function vectorsContract(store: Store) {
  it.each([
    { count: 60, dimensions: 3072 },
    { count: 700, dimensions: 48 },
  ])("are ranked as exact search ranks them: $count of $dimensions dimensions", async ({ count, dimensions }) => {
    const random = randomNumbers(count);
    const query = randomVector(random, dimensions);
    const items = times(count, (id) => ({
      source: `${id % 3}/${id}`,
      fifth: `${id % 5}`,
      vector: randomVector(random, dimensions),
    }));

    const connect = await store();
    const writer = await open(connect);
    await write(
      writer,
      items.flatMap(({ source, fifth, vector }) => [
        put(source, source, { labels: { fifth } }),
        embed({ [source]: vector }),
      ]),
    );
    await write(
      writer,
      items.splice(0, 5).map(({ source }) => remove(source)),
    );

    const index = await open(connect);
    const cosine = (vector: Float32Array) => vector.reduce((sum, part, place) => sum + part * query[place], 0);
    const scopes: Partial<Scope>[] = [
      {},
      { labels: { fifth: "2" } },
      { prefix: "1/" },
      { prefix: "none" },
      { limit: 5000 },
    ];

    for (const scope of scopes.map((fields) => ({ ...ALL, ...fields }))) {
      const exact = items
        .filter(
          ({ source, fifth }) => source.startsWith(scope.prefix ?? "") && fifth === (scope.labels?.fifth ?? fifth),
        )
        .sort((a, b) => cosine(b.vector) - cosine(a.vector))
        .map(({ source, vector }) => ({ source, index: 0, score: expect.closeTo(cosine(vector), 5) }));

      expect(await index.nearest(query, "model", scope)).toEqual(exact.slice(0, scope.limit));
    }
    expect(await index.vectors("model", [items[0].source, "0/0"])).toEqual(
      new Map([[items[0].source, items[0].vector]]),
    );

    await (await open(connect)).reset();
    expect(await index.nearest(query, "model", ALL)).toEqual([]);
  });

  it("serve every passage that has their key, and last as long as one does", async () => {
    const index = await filled(store, [
      put("a", ["east", "north"]),
      put("b", "east"),
      embed({ east: EAST, north: NORTH, stray: EAST }),
    ]);

    expect(await sources(index.nearest(EAST, "model", { ...ALL, limit: 2 }))).toEqual(["a", "b"]);
    expect(await sources(index.nearest(EAST, "model", { ...ALL, prefix: "b" }))).toEqual(["b"]);

    await write(index, [put("a", ["new", "east"]), remove("b")]);
    expect(await index.nearest(EAST, "model", ALL)).toEqual([{ source: "a", index: 1, score: 1 }]);
    expect(await index.vectors("model", ["east", "north", "stray"])).toEqual(new Map([["east", EAST]]));

    await write(index, [remove("a")]);
    expect(await index.vectors("model", ["east"])).toEqual(new Map());
  });

  it("stay within their collection and space, and go when another space is adopted", async () => {
    const index = await filled(store, [
      ...[put("a", "key"), embed({ key: EAST }, "old"), embed({ key: NORTH }, "new")],
      ...[put("b", "key", { collection: "other" }), embed({ key: EAST }, "old", "other")],
    ]);
    expect(await index.nearest(EAST, "old", ALL)).toEqual([{ source: "a", index: 0, score: 1 }]);
    expect(await index.nearest(EAST, "new", { ...ALL, collection: "other" })).toEqual([]);

    await write(index, [{ type: "adopt", collection: "kb", space: "new" }]);
    expect([await index.spaceOf("kb"), await index.spaceOf("other")]).toEqual(["new", undefined]);
    expect(await index.nearest(EAST, "old", ALL)).toEqual([]);
    expect(await index.nearest(EAST, "new", ALL)).toEqual([{ source: "a", index: 0, score: 0 }]);
    expect(await index.vectors("old", ["key"])).toEqual(new Map([["key", EAST]]));

    await write(index, [{ type: "adopt", collection: "kb", space: undefined }]);
    expect([await index.spaceOf("kb"), await index.nearest(EAST, "new", ALL)]).toEqual([undefined, []]);
  });

  it("of another length are compared only with their like, and those that cannot be compared are dropped", async () => {
    const odd = { empty: [], zero: [0, 0], nan: [Number.NaN, 1], vast: [1e30, 0], long: times(20_000, () => 0.01) };
    const index = await filled(
      store,
      ["a", "b", ...Object.keys(odd)].map((key) => put(key, key)),
    );

    await write(index, [embed({ a: [1, 1e-44], b: NORTH })]);
    await write(index, [embed({ b: [0, 0, 1] }), embed(odd)]);

    expect(await sources(index.nearest(EAST, "model", ALL))).toEqual(["a"]);
    expect(await sources(index.nearest(Float32Array.of(1, 0, 0), "model", ALL))).toEqual(["b"]);
    expect(await index.nearest(new Float32Array(2), "model", ALL)).toEqual([]);
    expect(await index.vectors("model", Object.keys(odd))).toEqual(new Map());
  });
}
