import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { extract } from "../../services/reading/extract.ts";
import { cases } from "../support/property.ts";
import { extracted, prose } from "./documents.ts";

const passagesOf = async (name: string, text: string) => (await extracted(name, text)).passages;
const visible = (text: string) => text.replace(/\s/g, "");

describe("cutting", () => {
  test("a short document is one passage", async () => {
    expect(await passagesOf("a.txt", "\nOne.\n\nTwo.\n")).toEqual([{ text: "One.\n\nTwo.", lines: [2, 4] }]);
  });

  test("a long paragraph is cut between sentences, near the aim, with no tiny tail", async () => {
    for (const { text } of await passagesOf("a.txt", prose(305))) {
      expect(text).toMatch(/^Sentence \d+ .*here\.$/);
      expect(text.length).toBeGreaterThan(280);
      expect(text.length).toBeLessThanOrEqual(2000);
    }
  });

  test("Japanese is cut after its stops, and a run of emoji between them", async () => {
    for (const { text } of await passagesOf("a.txt", "これは長い文章の一部です。".repeat(600))) {
      expect(text).toMatch(/^これ.*。$/);
    }

    const family = "👨‍👩‍👧";
    for (const { text } of await passagesOf("a.txt", family.repeat(900))) expect(text.replaceAll(family, "")).toBe("");
  });

  test("a pile of accents is left as it is, and the letters around it are composed", async () => {
    const pile = "\u0301\u0323".repeat(20_000);
    const passages = await passagesOf("a.txt", `e\u0301 x${pile} e\u0301`);

    expect(visible(passages.map(({ text }) => text).join(""))).toBe(`\u00e9x${pile}\u00e9`);
  });

  test("source code is cut between top-level declarations, and a comment stays with its own", async () => {
    const body = "  const value = compute(argument);\n\n".repeat(20);
    const code = Array.from({ length: 12 }, (_, index) => `// Does ${index}.\nfunction f${index}() {\n${body}}\n`);
    const passages = await passagesOf("a.ts", code.join("\n"));

    expect(passages.length).toBeGreaterThan(3);
    for (const { text } of passages) expect(text).toMatch(/^\/\/ Does.*\n}$/s);
  });

  test("any text keeps all its characters, in bounded passages that are on the lines they name", async () => {
    const piece = fc.constantFrom(
      ...["\n", "\n\n", "# Head\n", "## Sub\n", "```\n", "> q\n", "- item\n", "    in\n", "\t", "===\n", "---\n"],
      ...["[a]: b\n", "<div>\n", "| a |\n|-|\n", "😀".repeat(900), " ".repeat(2500), prose(20), "x".repeat(4100)],
    );

    const holds = fc.asyncProperty(
      fc.constantFrom("a.md", "a.py"),
      fc.array(piece, { maxLength: 30, size: "max" }),
      async (name, pieces) => {
        const text = `${pieces.join("")}end.`;
        const lines = text.split("\n");
        const passages = await passagesOf(name, text);

        expect(visible(passages.map((passage) => passage.text).join(""))).toBe(visible(text));
        for (const { text, lines: [first, last] = [0, 0] } of passages) {
          expect(text.trim().length).toBeGreaterThan(0);
          expect(text.length).toBeLessThanOrEqual(4000);
          expect(lines.slice(first - 1, last).join("\n")).toContain(text);
          expect(text.split("\n")).toHaveLength(last - first + 1);
        }
      },
    );
    await fc.assert(holds, cases(150));
  });
});

describe("Markdown", () => {
  test("passages name the headings above them, and neither front matter nor code has headings", async () => {
    const text = [
      ...["---", "# a comment", 'title: "The handbook"', "---", "# Leave", "## *Paid* `leave`", "Twenty days.", ""],
      ...["```sh", "# not a heading", "```", "", "Sick leave", "----------", "Call in.", "# Pay", "Monthly."],
    ];
    const { title, passages } = await extracted("a.md", text.join("\n"));

    expect(title).toBe("The handbook");
    expect(passages.map(({ heading, lines }) => [heading, lines])).toEqual([
      ["Leave › Paid leave", [1, 11]],
      ["Leave › Sick leave", [13, 15]],
      ["Pay", [16, 17]],
    ]);
  });

  test("a code block with blank lines in it stays whole", async () => {
    const block = `\`\`\`\n${"let line = 1;\n\n".repeat(150)}\`\`\``;
    const passages = await passagesOf("a.md", `${prose(20)}\n\n${block}\n\n${prose(40)}`);

    expect(passages.some(({ text }) => text.includes(block))).toBe(true);
  });

  test("a long quotation whose lines run on without their mark is read", async () => {
    const passages = await passagesOf("a.md", `${"> one\ntwo\n".repeat(20_000)}\n# After\nWords.`);
    expect(passages.at(-1)).toEqual({ heading: "After", text: "# After\nWords.", lines: [40_002, 40_003] });
  });

  test("quotations may nest to any depth", async () => {
    expect((await extracted("a.md", `${">".repeat(20_000)} deep`)).passages.at(-1)?.text).toContain("deep");
  });
});

describe("tables", () => {
  const ROWS = "name: Zoë\nprice: 1,50\n\nname: Bo\nprice: 2,00";

  test.each([
    ["commas", 'name,price\nZoë,"1,50"\nBo,"2,00"\n'],
    ["semicolons", "name;price\nZoë;1,50\nBo;2,00"],
    ["tabs", "name\tprice\r\nZoë\t1,50\r\nBo\t2,00\r\n"],
    ["a sep= line", "sep=:\nname:price\nZoë:1,50\nBo:2,00\n"],
    ["empty rows and columns", "\nname;price;;\n;;;\nZoë;1,50;;\n\nBo;2,00;;\n"],
  ])("saved with %s, each value has its column's name", async (_, text) => {
    expect(await passagesOf("a.csv", text)).toMatchObject([{ text: ROWS }]);
  });

  test("a title above the header is not taken for it", async () => {
    const [passage] = await passagesOf("a.csv", "Prices, 2030\n\nname;price\nZoë;1,50\nBo;2,00");
    expect(passage).toEqual({ text: `Prices, 2030\n\n${ROWS}`, lines: [1, 5] });
  });

  test("a ragged row loses nothing", async () => {
    const [passage] = await passagesOf("a.csv", 'a,b\n1\n2,5" nail,extra\n3,4');
    expect(passage?.text).toBe('a: 1\n\na: 2\nb: 5" nail\ncolumn 3: extra\n\na: 3\nb: 4');
  });

  test("rows stay whole, and their lines count quoted line breaks", async () => {
    const rows = Array.from({ length: 200 }, (_, index) => `${3 + 2 * index},"first\r\nsecond"\r\n`);
    const passages = await passagesOf("a.csv", `sep=,\r\nline,note\r\n${rows.join("")}`);

    expect(passages.at(-1)?.lines?.[1]).toBe(402);
    for (const { text, lines } of passages) expect(text).toMatch(new RegExp(`^line: ${lines?.[0]}\n.*second$`, "s"));
  });

  test("each part of a very long cell has its column's name", async () => {
    for (const { text } of await passagesOf("a.csv", `id,story\n1,"${prose(300)}"`)) expect(text).toContain("story: ");
  });

  test.each(['a,b\n1,"never closed\n2,3', "one\ncolumn", "only,a,header"])("%j is text", async (text) => {
    expect(await extracted("a.csv", text)).toMatchObject({ format: "text", passages: [{ text }] });
  });
});

describe("JSON", () => {
  test("values have their keys, their lines and all their digits", async () => {
    const text =
      '\n{"id": 12345678901234567890,\n"a": {"tags": ["x", "y"], "b": [{"c": "caf\\u00e9\\u0000\\ud800"}]}\n}';

    expect(await passagesOf("a.json", text)).toEqual([
      { text: "id: 12345678901234567890\n\na.tags: x, y\na.b[0].c: café \ufffd", lines: [2, 3] },
    ]);
  });

  test("the records of JSON Lines, and of an array, stay whole", async () => {
    const records = Array.from({ length: 60 }, (_, index) => JSON.stringify({ line: index + 1, note: prose(3) }));

    for (const text of [records.join("\n"), `{"all": [${records.join(",\n")}]}`]) {
      const passages = await passagesOf("a.jsonl", text);

      expect(passages.length).toBeGreaterThan(3);
      for (const { text, lines } of passages) expect(text.split("\n")[0]).toMatch(new RegExp(`line: ${lines?.[0]}$`));
    }
  });

  test.each(['// why\n{"a": 1}', '{"a": [1, 2'])("%j is text", async (text) => {
    expect(await extracted("a.json", text)).toMatchObject({ format: "text", passages: [{ text }] });
  });

  test("nesting has no limit", async () => {
    const text = `${'{"a":'.repeat(5000)}1${"}".repeat(5000)}`;
    expect(await extract("a.json", Buffer.from(text))).toMatchObject({ status: "extracted" });
  });
});
