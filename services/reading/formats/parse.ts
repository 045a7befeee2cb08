import { Problem } from "../../../commands/problem.ts";
import { checkLength } from "../bounds/limits.ts";
import { asLabel } from "../passages/label.ts";
import { markupOf, textOf } from "./characters.ts";
import { BINARY, type Content, type Refusal, skipped, unreadable } from "./content.ts";
import type { Format } from "./identify.ts";
import { parsePlain } from "./plain.ts";

export interface Source {
  format: Format;
  bytes: Uint8Array;
  /** As its server declared it. */
  charset?: string;
}

/** Undefined if the text is not of its format after all. */
type TextParser = (text: string) => Content | undefined;
type TextFormat = Exclude<Format, "pdf" | "docx">;

const LOADERS: Record<TextFormat, () => Promise<TextParser>> = {
  text: async () => parsePlain,
  code: async () => (text) => parsePlain(text, "code"),
  markdown: async () => (await import("./markdown.ts")).parseMarkdown,
  html: async () => (await import("./html.ts")).parseHtml,
  csv: async () => (await import("./csv.ts")).parseCsv,
  json: async () => (await import("./json.ts")).parseJson,
};

/** Importing a module again takes longer than parsing a small file. */
const loaded: Partial<Record<TextFormat, TextParser>> = {};

export async function parse(source: Source): Promise<Content | Refusal> {
  try {
    const content = await contentOf(source);
    return content ? tidy(content) : BINARY;
  } catch (error) {
    if (error instanceof Problem) return unreadable(error.message);
    throw error;
  }
}

async function contentOf({ format, bytes, charset }: Source): Promise<Content | undefined> {
  if (format === "pdf") return (await import("./pdf.ts")).parsePdf(bytes);
  if (format === "docx") return (await import("./docx.ts")).parseDocx(bytes);

  const text = format === "html" ? markupOf(bytes, charset) : textOf(bytes, charset);
  if (text === undefined) return undefined;
  if (format !== "html") checkLength(text.length);

  loaded[format] ??= await LOADERS[format]();
  return unlessTooDeep(loaded[format], text) ?? asPlainText(text);
}

function unlessTooDeep(parser: TextParser, text: string): Content | undefined {
  try {
    return parser(text);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function asPlainText(text: string): Content {
  checkLength(text.length);
  return parsePlain(text);
}

function tidy({ format, title = "", passages }: Content): Content | Refusal {
  if (passages.length === 0) {
    return skipped(
      format === "html" ? "No text: it is blank, or drawn by scripts, which are not run." : "Empty: it holds no text.",
    );
  }

  for (const passage of passages) {
    passage.text = storable(passage.text);
    if (passage.heading) passage.heading = storable(passage.heading);
  }

  const label = storable(asLabel(title));
  return { format, ...(label && { title: label }), passages };
}

/** An escape can stand for NUL or half a character, which databases and providers reject. */
function storable(text: string): string {
  return text.replaceAll("\0", " ").toWellFormed();
}
