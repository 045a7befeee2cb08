import fc from "fast-check";
import { expect, it } from "vitest";
import { ALL, filled, put, remove, type Store, sources, times, write } from "./store.ts";

const named = (texts: Record<string, string>) => Object.entries(texts).map(([source, text]) => put(source, text));

export function keywordsContract(store: Store) {
  it("ranks by rarity, frequency and brevity, and needs only some of the words", async () => {
    const index = await filled(
      store,
      named({
        long: "a wing among sundry further matters of slight interest",
        short: "wing design here",
        twice: "wing after wing",
        rare: "flutter design here",
        none: "engines",
      }),
    );

    expect(await sources(index.keyword("the fluttering wings of xyzzy", ALL))).toEqual([
      "rare",
      "twice",
      "short",
      "long",
    ]);
    expect(await index.keyword("what is the xyzzy", ALL)).toEqual([]);
    expect(await index.keyword("wing", { ...ALL, limit: 0 })).toEqual([]);
  });

  it("weighs a word alike whether or not it is its own stem", async () => {
    const index = await filled(store, named({ a: "apricot", b: "blueberry" }));
    const [first, second] = await index.keyword("apricot blueberry", ALL);

    expect(first.score).toBeCloseTo(second.score);
  });

  it("prefers a title, a heading, and words that stand together", async () => {
    const index = await filled(store, [
      put("body", "refund policy"),
      put("titled", "policy", { title: "Refund" }),
      put("headed", [], { passages: [{ text: "policy", heading: "Refund", key: "k" }] }),
      ...named({
        apart: "heat one two three four five six seven eight shield",
        together: "one two three four five six seven eight heat shield",
      }),
    ]);

    expect(await sources(index.keyword("refund", ALL))).toEqual(["headed", "titled", "body"]);
    expect(await sources(index.keyword("which heat shield", ALL))).toEqual(["together", "apart"]);
  });

  it("puts an identifier or an exact word first, among hundreds of near misses", async () => {
    const padding = "and then some other remarks follow at length ".repeat(5);
    const wanted = ["getUserById", "snake_case", "ERR-4012", "universe", "C++", "v1.2.3", "HTTPServer"];
    const index = await filled(store, [
      ...times(300, (id) =>
        put(`miss ${id}`, "get user by id, snake case, err 4012, ERR-4013, university, C, v1.2.4, HTTP server"),
      ),
      ...wanted.map((word) => put(word, `${padding} see: app.(${word}), ${padding}`)),
    ]);

    for (const word of wanted) {
      expect((await sources(index.keyword(word, ALL)))[0]).toBe(word);
      expect((await sources(index.keyword(`what is ${word.toLowerCase()}?`, ALL)))[0]).toBe(word);
    }
  });

  it("keeps a rare word's passage ahead of many that hold the query's common words", async () => {
    const index = await filled(store, [
      ...times(200, (id) => put(`common ${id}`, `boundary layer ${id % 2 ? "flow" : "theory"} of a flat plate`)),
      ...times(100, (id) => put(`other ${id}`, "something else altogether")),
      ...times(1000, (id) => put(`${id}`, "neighbour", { collection: "other" })),
      put("rare", "a note on the zorblax"),
    ]);

    expect((await sources(index.keyword("zorblax in boundary layer flow", ALL)))[0]).toBe("rare");
  });

  it("finds an identifier by its parts", async () => {
    const index = await filled(
      store,
      named({ camel: "api.getUserById(7)", snake: "__snake_case__", code: "ERR-4012", caps: "HTTPServer" }),
    );
    const expected = {
      users: "camel",
      getUserById: "camel",
      snake: "snake",
      4012: "code",
      err: "code",
      server: "caps",
    };

    for (const [query, source] of Object.entries(expected))
      expect(await sources(index.keyword(query, ALL))).toEqual([source]);
  });

  it("finds the text of a query that has only stop words", async () => {
    const index = await filled(store, [
      ...times(300, (id) => put(`${id}`, "not to or be be to")),
      put("hamlet", "To be, or not to be, that is the question: whether 'tis nobler in the mind to suffer"),
    ]);

    expect((await sources(index.keyword("to be or not to be", ALL)))[0]).toBe("hamlet");
  });

  it("finds accented text, and text without spaces", async () => {
    const index = await filled(
      store,
      named({
        french: "Le café de l’Hôtel",
        german: "Große Straße",
        polish: "Łódź",
        greek: "Οδυσσεύς",
        russian: "Ёлка",
        hindi: "हिन्दी भाषा",
        chinese: "我的猫喜欢机器学习和GPU编程",
        japanese: "東京タワーでﾃﾞｰﾀを見る。",
        kyoto: "京都",
        korean: "서울에서 만나요",
        thai: "ฉันรักภาษาไทย",
        emoji: "launch 🚀",
      }),
    );
    const queries = {
      french: ["cafe", "CAFÉ", "cafe\u0301", "hotel"],
      german: ["strasse"],
      polish: ["lodz"],
      greek: ["ΟΔΥΣΣΕΥΣ"],
      russian: ["елка"],
      hindi: ["भाषा"],
      chinese: ["机器学习", "学习", "猫", "猫在哪里", "gpu", "ＧＰＵ"],
      japanese: ["東京", "タワー", "データ"],
      korean: ["서울"],
      thai: ["ภาษา"],
      emoji: ["🚀"],
    };

    for (const [source, texts] of Object.entries(queries)) {
      for (const text of texts) expect(await sources(index.keyword(text, ALL)), text).toEqual([source]);
    }
  });

  it("takes any text as a query, and finds it again", async () => {
    const syntax = [
      '"',
      "'",
      "\\",
      "*",
      "^",
      "(",
      ")",
      ":",
      "-",
      "+",
      "#",
      "@",
      "&",
      "|",
      "!",
      "<->",
      " AND ",
      "NEAR(",
      "\0",
      "\ud800",
      "a",
      "1",
      "_",
      ".",
      " ",
    ];
    const unit = fc.oneof(
      fc.constantFrom(...syntax),
      fc.string({ unit: "binary", maxLength: 1 }),
      fc.string({ unit: "grapheme", maxLength: 1 }),
    );
    const long = ["a", "a-", "aB", "\u0301", "ﷺ", "😀", "word "].map((piece) => piece.repeat(10_000 / piece.length));
    const varied = [
      times(2000, (id) => `w${id}`).join(" "),
      times(10_000, (id) => String.fromCharCode(0x4e00 + id)).join(""),
    ];

    const texts = [
      ...syntax,
      ...long,
      ...varied,
      ...fc.sample(fc.string({ unit, maxLength: 20 }), { seed: 1, numRuns: 100 }),
    ];
    const index = await filled(
      store,
      texts.map((text, id) => put(`${id}`, text)),
    );
    expect(await index.keyword("", ALL)).toEqual([]);

    for (const [id, text] of texts.entries()) {
      const found = await sources(index.keyword(text, { ...ALL, prefix: `${id}`, limit: 200 }));
      if (/[\p{Lu}\p{Ll}\d]/u.test(text)) expect(found, text.slice(0, 50)).toContain(`${id}`);
    }
  });

  it("fills the limit within a filter, though thousands outside it match better", async () => {
    const labels = { team: "blue" };
    const index = await filled(store, [
      ...times(11, (id) =>
        put(
          `out/${id}`,
          times(500, () => "common"),
        ),
      ),
      put(
        "out/rare",
        times(150, () => "rare common"),
      ),
      ...times(12, (id) => put(`in/${id}`, "common, among other words", { labels })),
    ]);

    for (const filter of [{ labels }, { prefix: "in/" }]) {
      expect(await sources(index.keyword("rare common", { ...ALL, ...filter }))).toEqual(
        times(10, () => expect.stringMatching(/^in\//)),
      );
    }
    expect(await index.keyword("rare common", { ...ALL, limit: 400 })).toHaveLength(400);
  });

  it("picks by BM25 among more matches than it fetches", async () => {
    const text = (count: number) => times(12, (place) => (place < count ? "wing" : "of")).join(" ");
    const index = await filled(store, [...times(300, (id) => put(`${id}`, text(1 + (id % 7)))), put("most", text(8))]);

    expect((await sources(index.keyword("wing", ALL)))[0]).toBe("most");
  });

  it("gives hits and scores that depend neither on other collections nor on what has been removed", async () => {
    const index = await filled(store, named({ a: "red apple", b: "green apple pie", c: "plum" }));
    const before = await index.keyword("red apples", ALL);

    await write(index, [
      put("d", "red red apple"),
      ...times(50, (id) => put("a", "red apple", { collection: `kb${id}` })),
    ]);
    await write(index, [put("e", "red"), remove("e"), remove("d"), put("c", "plum")]);

    expect(await index.keyword("red apples", ALL)).toEqual(before);
    expect(await index.keyword("plum", { ...ALL, collection: "kb1" })).toEqual([]);
    expect(await index.keyword("apple", { ...ALL, collection: "unknown" })).toEqual([]);
  });
}
