// Makes the smallest PDF and DOCX files that their parsers take.
import { crc32, deflateRawSync, deflateSync } from "node:zlib";
import { expect } from "vitest";
import { extract } from "../../services/reading/extract.ts";

export async function extracted(name: string, content: string | Uint8Array, mediaType?: string) {
  const extraction = await extract(name, Buffer.from(content), { mediaType });
  if (extraction.status !== "extracted") expect.fail(`${name} was ${extraction.status}: ${extraction.reason}`);

  return extraction;
}

export const prose = (sentences: number, word = "Sentence") =>
  Array.from({ length: sentences }, (_, index) => `${word} ${index} says a little more, and ends here.`).join(" ");

/** A page is its lines, where an empty one leaves a gap, or else a content stream. */
export function pdf(pages: (string[] | Buffer)[], { title = "", isEncrypted = false } = {}) {
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${6 + 2 * index} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    `<< /Title (${title}) >>`,
    `<< /Filter /Standard /V 1 /R 2 /P -4 /O <${"ab".repeat(32)}> /U <${"cd".repeat(32)}> >>`,
    ...pages.flatMap((page, index) => [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents ${7 + 2 * index} 0 R
          /Resources << /Font << /F 3 0 R >> >> >>`,
      streamOf(page),
    ]),
  ];

  let file = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }

  const lock = isEncrypted ? "/Encrypt 5 0 R /ID [<00> <00>]" : "";
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R /Info 4 0 R ${lock} >>`;
  return Buffer.from(`${file}${table}${trailer}\nstartxref\n${file.length}\n%%EOF\n`, "latin1");
}

function streamOf(page: string[] | Buffer) {
  const drawn = (lines: string[]) =>
    `BT /F 10 Tf 12 TL 40 750 Td ${lines.map((line) => `(${line}) Tj T*`).join(" ")} ET`;
  const data = deflateSync(Array.isArray(page) ? Buffer.from(drawn(page), "latin1") : page, { level: 1 });

  return `<< /Length ${data.length} /Filter /FlateDecode >>\nstream\n${data.toString("latin1")}\nendstream`;
}

export const paragraph = (text: string, style = "Normal") =>
  `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

export function table(rows: string[][]) {
  const cells = (row: string[]) => row.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("");
  return `<w:tbl>${rows.map((row) => `<w:tr>${cells(row)}</w:tr>`).join("")}</w:tbl>`;
}

export function docx(...body: string[]) {
  const namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  return zip("word/document.xml", `<w:document ${namespace}><w:body>${body.join("")}</w:body></w:document>`);
}

export function zip(name: string, content: string) {
  const data = deflateRawSync(content, { level: 1 });
  const size = Buffer.byteLength(content);
  const facts = [short(20, 0, 8, 0, 0), long(crc32(content), data.length, size), short(name.length, 0)];

  const entry = Buffer.concat([long(0x04034b50), ...facts, Buffer.from(name), data]);
  const listing = Buffer.concat([long(0x02014b50), short(20), ...facts, short(0, 0, 0), long(0, 0), Buffer.from(name)]);
  const end = [long(0x06054b50), short(0, 0, 1, 1), long(listing.length, entry.length), short(0)];

  return Buffer.concat([entry, listing, ...end]);
}

const short = (...numbers: number[]) => Buffer.from(Uint16Array.from(numbers).buffer);
const long = (...numbers: number[]) => Buffer.from(Uint32Array.from(numbers).buffer);

export const ole = (stream: string) =>
  Buffer.concat([Buffer.from("d0cf11e0a1b11ae1", "hex"), Buffer.alloc(504), Buffer.from(stream, "utf16le")]);

export const PNG = Buffer.from("89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489", "hex");
