import { isUtf8 } from "node:buffer";
import { decodeWindows1252, encodeWindows1252 } from "./windows-1252.ts";

/** How a text was saved: enough to save it the same way again. */
export interface Encoding {
  charset: "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";
  bom: boolean;
}

export interface DecodedText {
  text: string;
  encoding: Encoding;
}

const BOM = "\ufeff";
/** How many bytes, or characters, a guess looks at. */
const SAMPLE = 8192;
/** Control characters that text files hardly ever hold. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: logs are full of escape codes
const NOISE = /[^\P{Cc}\t\n\v\f\r\x1b]/gu;

/** A file's text without its byte order mark, or undefined if the file is binary. */
export function decodeText(bytes: Uint8Array): DecodedText | undefined {
  const encoding = guessEncoding(bytes, isUtf8);
  const text = chunkDecoder(encoding.charset)(bytes, { last: true });

  return isText(text, encoding) ? { text, encoding } : undefined;
}

/** The inverse of `decodeText`, or undefined if the text has a character that the encoding lacks. */
export function encodeText(text: string, { charset, bom }: Encoding): Uint8Array | undefined {
  const marked = bom ? BOM + text : text;

  switch (charset) {
    case "utf-8":
      return Buffer.from(marked, "utf8");
    case "utf-16le":
      return Buffer.from(marked, "utf16le");
    case "utf-16be":
      return Buffer.from(marked, "utf16le").swap16();
    case "windows-1252":
      return encodeWindows1252(text);
  }
}

/** Decodes one chunk after another. A character may be split between two. */
export type ChunkDecoder = (chunk: Uint8Array, position: { last: boolean }) => string;

/** For a file too large to hold: a decoder chosen by its first chunk, or undefined if that is binary. */
export function decoderFor(start: Uint8Array): ChunkDecoder | undefined {
  const encoding = guessEncoding(start, startsAsUtf8);
  const sample = chunkDecoder(encoding.charset)(start, { last: false });

  return isText(sample, encoding) ? chunkDecoder(encoding.charset) : undefined;
}

function guessEncoding(bytes: Uint8Array, fitsUtf8: (bytes: Uint8Array) => boolean): Encoding {
  const [first, second, third] = bytes;
  if (first === 0xef && second === 0xbb && third === 0xbf) return { charset: "utf-8", bom: true };
  if (first === 0xff && second === 0xfe) return { charset: "utf-16le", bom: true };
  if (first === 0xfe && second === 0xff) return { charset: "utf-16be", bom: true };

  if (mostlyZeroAt(1, bytes)) return { charset: "utf-16le", bom: false };
  if (mostlyZeroAt(0, bytes)) return { charset: "utf-16be", bom: false };

  return { charset: fitsUtf8(bytes) ? "utf-8" : "windows-1252", bom: false };
}

/** Unmarked UTF-16 shows itself only in Latin script, where one byte of nearly every pair is zero. */
function mostlyZeroAt(side: 0 | 1, bytes: Uint8Array): boolean {
  if (bytes.length < 4 || bytes.length % 2 === 1) return false;

  const pairs = Math.min(bytes.length, SAMPLE) / 2;
  let zeros = 0;
  for (let pair = 0; pair < pairs; pair++) {
    if (bytes[2 * pair + side] === 0) zeros++;
  }

  return zeros > pairs * 0.7;
}

/** The chunk may end inside a character, whose last three bytes at most are then missing. */
function startsAsUtf8(bytes: Uint8Array): boolean {
  return [0, 1, 2, 3].some((cut) => isUtf8(bytes.subarray(0, bytes.length - cut)));
}

function chunkDecoder(charset: Encoding["charset"]): ChunkDecoder {
  if (charset === "windows-1252") return decodeWindows1252;

  const decoder = new TextDecoder(charset);
  return (chunk, { last }) => decoder.decode(chunk, { stream: !last });
}

function isText(text: string, { charset, bom }: Encoding): boolean {
  if (text.includes("\0")) return false;
  if (bom || charset === "utf-8") return true;

  // Any bytes at all decode under the remaining guesses, so the result has to look like writing.
  const sample = text.slice(0, SAMPLE);
  return (sample.match(NOISE)?.length ?? 0) <= sample.length / 50;
}
