import { describe, expect, test } from "vitest";
import { extract } from "../../services/reading/extract.ts";
import { encodeWindows1252 } from "../../services/text/windows-1252.ts";
import { docx, extracted, ole, PNG, paragraph, pdf, prose, table, zip } from "./documents.ts";

describe("files as people save them", () => {
  const SAMPLES = {
    "notes.md": "---\ntitle: Café\n---\n# Crème\n\nIt costs 5 € – “cheap”.\n\n## More\nNaïve.\n",
    "notes.txt": "Café “one”.\n\nTwo.\n",
    "code.py": "def café():\n    return '€'\n",
    "prices.csv": 'name;price\n"Crème\nbrûlée";5 €\n',
    "data.json": '{\n"café": "5 €"\n}\n',
    "page.html": '<meta charset="utf-8"><h1>Café</h1>\n<pre>5 €\n“a”</pre>',
  };
  const SAVINGS: Record<string, (text: string) => Uint8Array | string> = {
    bom: (text) => `\ufeff${text}`,
    crlf: (text) => text.replaceAll("\n", "\r\n"),
    cr: (text) => text.replaceAll("\n", "\r"),
    decomposed: (text) => text.normalize("NFD"),
    utf16le: (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
    utf16be: (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    unmarked: (text) => Buffer.from(text, "utf16le"),
    windows: (text) => encodeWindows1252(text) as Buffer,
  };

  test.each(Object.entries(SAMPLES))("%s gives the same however it is saved", async (name, text) => {
    const { hash: _, ...clean } = await extracted(name, text);

    for (const [saving, save] of Object.entries(SAVINGS)) {
      expect(await extracted(`Mes été ${name.toUpperCase()}`, save(text)), saving).toMatchObject(clean);
    }
  });

  test.each([
    ["notes.unheard-of", "Words.", "text"],
    ["report.txt", pdf([["Words."]]), "pdf"],
    ["report.doc", docx(paragraph("Words.")), "docx"],
    ["report.pdf", "<!DOCTYPE html><p>Words.", "html"],
    ["report.docx", "Words.", "text"],
    ["page.html", "Words.", "text"],
  ])("%s is judged by its content", async (name, content, format) => {
    expect(await extracted(name, content)).toMatchObject({ format, passages: [{ text: "Words." }] });
  });
});

test.each([
  ["empty.md", "", "skipped", /^Empty/],
  ["blank.txt", "\ufeff \r\n", "skipped", /^Empty/],
  ["blank.docx", docx(), "skipped", /^Empty/],
  ["picture.txt", PNG, "skipped", /^Binary/],
  ["late-zero.txt", `${prose(300)}\0`, "skipped", /^Binary/],
  ["archive.zip", zip("a.txt", "Words."), "skipped", /^Binary/],
  ["~$open.docx", PNG, "skipped", /^Binary/],
  ["app.html", "<div id=app></div><script>draw()</script>", "skipped", /^No text/],
  ["scan.pdf", pdf([Buffer.from("0 0 100 100 re f")]), "failed", /^No text.*OCR/],
  ["locked.pdf", pdf([["Words."]], { isEncrypted: true }), "failed", /^Encrypted/],
  ["locked.docx", ole("EncryptedPackage"), "failed", /^Encrypted/],
  ["old.doc", ole("WordDocument"), "failed", /Save it as DOCX/],
  ["cut.pdf", pdf([["Words."]]).subarray(0, 150), "failed", /^Corrupt/],
  ["cut.docx", docx(paragraph("Words.")).subarray(0, 90), "failed", /^Corrupt/],
  ["other.pdf", PNG, "failed", /^Corrupt/],
  ["pointer.pdf", "version https://git-lfs.github.com/spec/v1\n", "failed", /git lfs pull/],
])("%s is reported with its reason", async (name, content, status, reason) => {
  expect(await extract(name, Buffer.from(content))).toEqual({ status, reason: expect.stringMatching(reason) });
});

test("a PDF's passages keep their pages and paragraphs", async () => {
  const bytes = pdf([["Café one", "goes on.", "", "Two."], [], ["Three."]], { title: "Report" });
  const { title, passages } = await extracted("a.pdf", bytes);

  expect(title).toBe("Report");
  expect(passages).toEqual([
    { text: "Café one\ngoes on.\n\nTwo.", page: 1 },
    { text: "Three.", page: 3 },
  ]);
});

test("a DOCX keeps its headings and the rows of its tables", async () => {
  const rows = table([
    ["Kind", "Days"],
    ["Paid", "20"],
  ]);
  const bytes = docx(paragraph("Leave", "Heading1"), paragraph("R&amp;D too."), paragraph("Kinds", "Heading2"), rows);

  expect(await extracted("a.docx", bytes)).toMatchObject({
    title: "Leave",
    passages: [
      { heading: "Leave", text: "Leave\n\nR&D too." },
      { heading: "Leave › Kinds", text: "Kinds\n\nKind | Days\nPaid | 20" },
    ],
  });
});

describe("HTML", () => {
  const page = (body: string) => `<!doctype html><html><head><title>Guide</title><style>p {}</style></head>
    <body><nav><a href="/">NOISE</a></nav>${body}<footer>NOISE</footer><script>NOISE()</script></body></html>`;

  test("an article keeps its headings and loses what surrounds it", async () => {
    const body = `<div class="sidebar"><a href="/x">NOISE</a></div>
      <div class="post"><h1>Guide</h1><p>${prose(12)}</p><h2>Setup<a href="#s">¶</a></h2><p>${prose(12)}</p></div>`;
    const { title, passages } = await extracted("a.html", page(body));

    expect(title).toBe("Guide");
    expect(passages.map(({ heading }) => heading)).toEqual(["Guide", "Guide › Setup"]);
    expect(JSON.stringify(passages)).not.toContain("NOISE");
  });

  test("all that is marked as main is kept", async () => {
    const body = `NOISE<main><p>${prose(20)}</p><div id="pagination"><p>Ask for the next page.</p></div></main>`;
    expect((await extracted("a.html", page(body))).passages).toEqual([
      { text: `${prose(20)}\n\nAsk for the next page.` },
    ]);
  });

  test("a page with little on it is read whole", async () => {
    const body = "<ul><li>One <b>bold</b>ly<li><p>Two&nbsp;&amp; a half</ul><!-- NOISE --><pre>a<br>  b</pre>";
    expect((await extracted("a.html", page(body))).passages).toEqual([{ text: "One boldly\nTwo & a half\n\na\n  b" }]);
  });

  test("a charset is taken from the server, or else from the page", async () => {
    const russian = (charset: string) => Buffer.from(`<meta charset="${charset}"><p>\xcc\xe8\xf0`, "latin1");

    expect((await extracted("a.html", russian("windows-1251"))).passages).toEqual([{ text: "Мир" }]);
    expect((await extracted("a", russian("koi8-r"), "text/html; charset=windows-1251")).passages).toEqual([
      { text: "Мир" },
    ]);
  });

  test("thousands of unclosed tags are no obstacle", async () => {
    const { passages } = await extracted("a.html", page(`${"<div>".repeat(5000)}${prose(20)}`));
    expect(passages[0]?.text).toBe(prose(20));
  });
});

test("a word that a PDF breaks across two lines is whole again", async () => {
  const { passages } = await extracted("a.pdf", pdf([["Ask for reim-", "bursement by post."]]));
  expect(passages[0].text).toMatch(/reimbursement\sby post/);
});
