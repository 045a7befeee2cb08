import { basename, extname } from "node:path";
import { decoderFor } from "../../text/decode.ts";
import { MOST_TAGS, TOO_MANY_TAGS } from "../bounds/limits.ts";
import { BINARY, corrupt, ENCRYPTED, type Refusal, skipped, unreadable } from "./content.ts";

export type Format = "markdown" | "text" | "code" | "html" | "pdf" | "docx" | "csv" | "json";

/** Enough of a file's start to tell whether it is text. */
export const SAMPLE_BYTES = 8192;

const EXTENSIONS: Record<Format, string> = {
  markdown: "md markdown mdown mkd mdx qmd rmd",
  text: "txt text log rst adoc",
  code:
    "astro bash bat c cc cjs clj cpp cs css cts dart erl ex exs go gradle graphql h hpp hs ini java jl js jsx kt kts " +
    "less lua m mjs ml mts php pl proto ps1 py r rb rs scala scss sh sql svelte swift tf toml ts tsx vue xml yaml " +
    "yml zig zsh",
  html: "html htm xhtml",
  pdf: "pdf",
  docx: "docx docm",
  csv: "csv tsv tab",
  json: "json jsonl ndjson jsonc geojson",
};

const MEDIA_TYPES: Record<string, Format> = {
  "text/html": "html",
  "application/xhtml+xml": "html",
  "text/markdown": "markdown",
  "text/x-markdown": "markdown",
  "text/csv": "csv",
  "text/tab-separated-values": "csv",
  "application/json": "json",
  "application/x-ndjson": "json",
  "application/pdf": "pdf",
  "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
};

const BY_EXTENSION = new Map(
  Object.entries(EXTENSIONS).flatMap(([format, all]) => all.split(" ").map((one) => [`.${one}`, format as Format])),
);

const ZIP = Buffer.from("504b0304", "hex");
const OLE = Buffer.from("d0cf11e0a1b11ae1", "hex");
const TAG_START = "<".charCodeAt(0);
const HTML_START = /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype\s+html|html)[\s>]/i;

/** Which parser a source needs, or why none will do. Its content counts for more than its name or media type. */
export function identify(name: string, bytes: Uint8Array, mediaType = ""): Format | Refusal {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const claimed = claimedFormat(name, mediaType);

  if (buffer.length === 0) return skipped("Empty: it holds nothing.");
  if (isPdf(buffer, claimed)) return "pdf";
  if (startsWith(buffer, ZIP)) return claimed === "docx" || buffer.includes("word/document") ? "docx" : BINARY;
  if (startsWith(buffer, OLE)) return refuseOle(buffer, claimed);

  const start = decoderFor(buffer.subarray(0, SAMPLE_BYTES))?.(buffer.subarray(0, 1024), { last: false });
  if (start === undefined) return refuseBinary(name, claimed);

  const format = identifyText(start, claimed);
  return format === "html" && hasTooManyTags(buffer) ? unreadable(TOO_MANY_TAGS) : format;
}

function hasTooManyTags(buffer: Buffer): boolean {
  let tags = 0;

  for (let at = buffer.indexOf(TAG_START); at >= 0; at = buffer.indexOf(TAG_START, at + 1)) {
    if (++tags > MOST_TAGS) return true;
  }

  return false;
}

function claimedFormat(name: string, mediaType: string): Format | undefined {
  const type = mediaType.replace(/;.*/s, "").trim().toLowerCase();
  return Object.hasOwn(MEDIA_TYPES, type) ? MEDIA_TYPES[type] : BY_EXTENSION.get(extname(name).toLowerCase());
}

function startsWith(buffer: Buffer, signature: Buffer): boolean {
  return buffer.subarray(0, signature.length).equals(signature);
}

/** Viewers allow some bytes before the mark, but a text may merely mention it. */
function isPdf(buffer: Buffer, claimed: Format | undefined): boolean {
  const mark = buffer.subarray(0, 1024).indexOf("%PDF-");
  return mark === 0 || (mark > 0 && claimed === "pdf");
}

/** The container of old Office files, and of new ones that have a password. Its names are in UTF-16. */
function refuseOle(buffer: Buffer, claimed: Format | undefined): Refusal {
  const holds = (stream: string): boolean => buffer.includes(Buffer.from(stream, "utf16le"));

  if (holds("WordDocument")) return unreadable("Unsupported: it is in Word's old .doc format. Save it as DOCX.");
  return claimed === "docx" || holds("EncryptedPackage") ? unreadable(ENCRYPTED) : BINARY;
}

function refuseBinary(name: string, claimed: Format | undefined): Refusal {
  // Word keeps a lock file beside an open document, and macOS a file of attributes beside a copied one.
  const isCompanion = /^(?:~\$|\._)/.test(basename(name));
  const isDocument = claimed === "pdf" || claimed === "docx";

  return isDocument && !isCompanion ? unreadable(corrupt(claimed.toUpperCase())) : BINARY;
}

function identifyText(start: string, claimed: Format | undefined): Format | Refusal {
  if (start.startsWith("{\\rtf")) return unreadable("Unsupported: it is in Rich Text Format. Save it as DOCX.");
  if (start.startsWith("version https://git-lfs.")) {
    return unreadable("Not here: it is only a Git LFS pointer. Fetch the file with `git lfs pull`.");
  }

  if (claimed !== "code" && claimed !== "markdown" && HTML_START.test(start)) return "html";
  return claimed === undefined || claimed === "pdf" || claimed === "docx" ? "text" : claimed;
}
