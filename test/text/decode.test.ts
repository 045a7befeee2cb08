import fc from "fast-check";
import { expect, test } from "vitest";
import { decoderFor, decodeText, type Encoding, encodeText } from "../../services/text/decode.ts";
import { cases } from "../support/property.ts";

const TEXT = "“Café” costs 5 € a cup, or so they say\r\n";
const UNICODE = ["utf-8", "utf-16le", "utf-16be"] as const;
const ENCODINGS: Encoding[] = [
  ...UNICODE.flatMap((charset) => [true, false].map((bom) => ({ charset, bom }))),
  { charset: "windows-1252", bom: false },
];

const saved = (encoding: Encoding) => encodeText(TEXT, encoding) ?? expect.unreachable();

test.each(ENCODINGS)("$charset with bom $bom is recognised", (encoding) => {
  expect(decodeText(saved(encoding))).toEqual({ text: TEXT, encoding });
});

test.each(ENCODINGS)("$charset with bom $bom can be read in chunks that split characters", (encoding) => {
  const bytes = saved(encoding);

  for (let cut = 20; cut < bytes.length; cut += 2) {
    const decode = decoderFor(bytes.subarray(0, cut)) ?? expect.unreachable();
    expect(decode(bytes.subarray(0, cut), { last: false }) + decode(bytes.subarray(cut), { last: true })).toBe(TEXT);
  }
});

test("Windows-1252 keeps its quotes and euro sign, and refuses what it lacks", () => {
  expect(decodeText(Uint8Array.of(0x93, 0x80, 0xe9, 0x94))?.text).toBe("“€é”");
  expect(encodeText("→", { charset: "windows-1252", bom: false })).toBeUndefined();
});

test("an empty file is text", () => {
  expect(decodeText(new Uint8Array())?.text).toBe("");
});

test.each([
  ["an image", "89504e470d0a1a0a0000000d49484452"],
  ["zeros", "0000000000000000"],
  ["small 16-bit numbers", "0100020003000400"],
  ["noise without a zero", "ff01d802e003fe04"],
])("%s is binary", (_, hex) => {
  expect(decodeText(Buffer.from(hex, "hex"))).toBeUndefined();
});

test("any text without a zero byte or a mark is written back byte for byte", () => {
  fc.assert(
    fc.property(fc.uint8Array({ min: 0x20, max: 0xee }), (bytes) => {
      const decoded = decodeText(bytes);
      if (decoded) expect(encodeText(decoded.text, decoded.encoding)).toEqual(Buffer.from(bytes));
    }),
    cases(500),
  );
});
