import { expect, it } from "vitest";
import { randomNumbers } from "./random.ts";
import { ALL, filled, open, put, remove, type Store, sources, times, write } from "./store.ts";

export function entriesContract(store: Store) {
  it("come back as they were put, in the order asked for and less those that have gone", async () => {
    const passage = { text: "one", heading: "A › B", lines: [1, 2] as [number, number], page: 3 };
    const about = { title: "Title", labels: { team: "x" }, extra: "unsearched" };
    const passages = [
      { ...passage, key: "1" },
      { text: "two", key: "2" },
    ];
    const index = await filled(store, [put("a", [], { ...about, passages })]);

    const [first, second] = [
      { source: "a", index: 0, ...passage, ...about },
      { source: "a", index: 1, text: "two", ...about },
    ];
    const refs = [second, { source: "a", index: 2 }, { source: "gone", index: 0 }, first];

    expect(await index.entry({ collection: "kb", source: "a" })).toEqual([first, second]);
    expect(await index.passages("kb", refs)).toEqual([second, first]);
    expect(await index.passages("other", refs)).toEqual([]);
    expect(await index.keyword("unsearched", ALL)).toEqual([]);
  });

  it("are found by their source alone, in whichever collections have one", async () => {
    const index = await filled(store, [
      put("a", "one"),
      put("a", "two", { collection: "é 2" }),
      put("ab", "three", { collection: "3" }),
    ]);
    expect((await index.collectionsWith("a")).sort()).toEqual(["kb", "é 2"]);

    await write(index, [remove("a")]);
    await index.scour();
    expect(await index.collectionsWith("a")).toEqual(["é 2"]);
    expect(await sources(index.keyword("three", { ...ALL, collection: "3" }))).toEqual(["ab"]);
  });

  it("are replaced and removed in order, within a write and across writes", async () => {
    const index = await filled(store, [
      put("a", "apple"),
      put("b", "banana"),
      put("b", "blueberry"),
      put("c", "cherry"),
    ]);
    await write(index, [put("a", "apricot"), remove("c"), put("d", "date"), remove("d"), remove("never there")]);

    expect(await index.keyword("apple banana cherry date", ALL)).toEqual([]);
    expect((await sources(index.keyword("apricot blueberry", ALL))).sort()).toEqual(["a", "b"]);

    await write(index, [put("a", []), remove("b")]);
    expect(await index.latest(ALL)).toEqual([]);
  });

  it("are listed newest first, within a filter", async () => {
    const labels = { kind: "fact" };
    const index = await filled(store, [
      put("x/a", ["1", "2"], { labels }),
      put("x/b", "3"),
      put("y/c", "4", { labels }),
    ]);
    await write(index, [put("x/b", "3")]);

    expect(await index.latest({ ...ALL, limit: 2 })).toEqual([
      { source: "x/b", index: 0 },
      { source: "y/c", index: 0 },
    ]);
    expect(await sources(index.latest({ ...ALL, labels }))).toEqual(["y/c", "x/a"]);
    expect(await sources(index.latest({ ...ALL, labels, prefix: "x/" }))).toEqual(["x/a"]);
    expect(await index.latest({ ...ALL, labels: { ...labels, more: "" } })).toEqual([]);
  });

  it("take any text, of any length, as a name or a label, and keep those that differ apart", async () => {
    // It is random so that no engine can compress it to fit an index.
    const random = randomNumbers(1);
    const long = times(6000, () => Math.floor(random() * 36).toString(36)).join("");
    const names = [
      "",
      "\0",
      "\ud800",
      "\ud801",
      "%",
      "_",
      "\\",
      "'; --",
      '"',
      "$$",
      "\n",
      "😀",
      "\u{10ffff}",
      `${long}a`,
      `${long}b`,
    ];
    const index = await filled(store, [
      ...names.map((name) => put(name, `word ${name}`, { collection: name, title: name, extra: name })),
      ...names.map((name) => put(`<${name}>`, "word", { labels: { [name]: name } })),
    ]);

    for (const name of names) {
      expect(await index.entry({ collection: name, source: name })).toMatchObject([
        { text: `word ${name}`, extra: name },
      ]);
      expect(await sources(index.keyword("word", { ...ALL, collection: name, prefix: name }))).toEqual([name]);
      expect(await sources(index.keyword("word", { ...ALL, labels: { [name]: name } }))).toEqual([`<${name}>`]);
      expect(await sources(index.latest({ ...ALL, prefix: `<${name}>` }))).toEqual([`<${name}>`]);
    }
  });

  it("take a passage with no words, and one of over a megabyte", async () => {
    const vast = times(14_000, (index) => `${index}`.padStart(80, "7")).join(" ");
    const index = await filled(store, [put("blank", " … "), put("vast", `needle ${vast}`)]);
    expect(await sources(index.keyword("needle", ALL))).toEqual(["vast"]);

    await write(index, [remove("blank")]);
    expect(await sources(index.latest(ALL))).toEqual(["vast"]);
  });

  it("are written by only one of the writers that start from a checkpoint", async () => {
    const connect = await store();
    const writers = await Promise.all(times(3, () => open(connect)));
    const outcomes = await Promise.all(
      writers.map((index, turn) => index.write("", `${turn}`, [put(`${turn}`, "text")])),
    );
    const winner = `${outcomes.indexOf(true)}`;

    expect(outcomes.filter(Boolean)).toHaveLength(1);
    for (const index of writers) {
      expect([await index.checkpoint(), await sources(index.keyword("text", ALL))]).toEqual([winner, [winner]]);
    }
  });

  it("are kept for the same source, and start again for another or on a reset", async () => {
    const connect = await store();
    const first = await open(connect);
    await write(first, [put("a", "apple")]);
    await write(first, []);

    const same = await open(connect);
    expect([await same.checkpoint(), await sources(same.latest(ALL))]).toEqual(["2", ["a"]]);

    const other = await open(connect, "log 2");
    expect([await other.checkpoint(), await other.latest(ALL)]).toEqual(["", []]);
    await expect(first.write("", "1", [])).rejects.toThrow(/another version/);

    await write(other, [put("a", "apple"), { type: "adopt", collection: "kb", space: "model" }]);
    await other.reset();
    expect([await other.checkpoint(), await other.keyword("apple", ALL), await other.spaceOf("kb")]).toEqual([
      "",
      [],
      undefined,
    ]);
  });

  it("cannot be asked for once the index is closed", async () => {
    const index = await filled(store, []);
    await index.close();

    await expect(index.keyword("apple", ALL)).rejects.toMatchObject({ code: "closed" });
  });
}
