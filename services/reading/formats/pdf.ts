import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { Problem } from "../../../commands/problem.ts";
import type { Passage } from "../../../events/passage.ts";
import { checkLength, SPLIT_IT } from "../bounds/limits.ts";
import { composed } from "../passages/composed.ts";
import { passagesOf } from "../passages/outline.ts";
import { type Content, corrupt, ENCRYPTED } from "./content.ts";
import { supplyBuiltIns } from "./pdf-built-ins.ts";
import { blocksOf } from "./plain.ts";

const MOST_PAGES = 2000;
/** Lines that are further apart than this many times their height are of different paragraphs. */
const PARAGRAPH_GAP = 1.7;
/** A word that the typesetter hyphenated at the end of a line. */
const BROKEN_WORD = /(?<=\p{Ll}{2})[-\u00ad]\n(\p{Ll}\S*) ?\n?/gu;
const NO_TEXT = "No text: its pages are scans or pictures, or blank. Run it through OCR first.";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

/** No passage runs on past its page. */
export async function parsePdf(bytes: Uint8Array): Promise<Content> {
  // Loaded apart, so that a parser which cannot start is not taken for a corrupt file.
  supplyBuiltIns();
  await getResolvedPDFJS();

  const pdf = await getDocumentProxy(bytes, { verbosity: 0 }).catch(explain);

  try {
    const passages = await passagesOfPages(pdf).catch(explain);
    if (passages.length === 0) throw new Problem("invalid", NO_TEXT);

    return { format: "pdf", title: await titleOf(pdf), passages };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

function explain(error: unknown): never {
  if (error instanceof Problem) throw error;
  throw new Problem("invalid", Object(error).name === "PasswordException" ? ENCRYPTED : corrupt("PDF"));
}

async function passagesOfPages(pdf: Pdf): Promise<Passage[]> {
  if (pdf.numPages > MOST_PAGES) {
    throw new Problem("invalid", `Too long: it has ${pdf.numPages} pages, and the limit is ${MOST_PAGES}. ${SPLIT_IT}`);
  }

  const passages: Passage[] = [];
  let length = 0;

  for (let page = 1; page <= pdf.numPages; page++) {
    const text = await textOfPage(pdf, page);
    length += text.length;
    checkLength(length);

    for (const passage of passagesOf({ text, blocks: blocksOf(text) }, { hasLines: false })) {
      passages.push({ ...passage, page });
    }
  }

  return passages;
}

async function textOfPage(pdf: Pdf, number: number): Promise<string> {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  page.cleanup();

  let text = "";
  let baseline: number | undefined;
  let isAfterBreak = false;

  for (const item of items) {
    if (!("str" in item)) continue;

    if (item.str.trim() !== "") {
      const y: number = item.transform[5];
      if (Math.abs(y - (baseline ?? y)) > item.height * PARAGRAPH_GAP && isAfterBreak) text += "\n";
      baseline = y;
    }
    text += item.str + (item.hasEOL ? "\n" : "");
    isAfterBreak = item.hasEOL;
  }

  return composed(text.replaceAll("\0", "").replace(BROKEN_WORD, "$1\n"));
}

async function titleOf(pdf: Pdf): Promise<string | undefined> {
  const metadata = await pdf.getMetadata().catch(() => undefined);
  const title: unknown = Object(metadata?.info).Title;

  return typeof title === "string" ? title : undefined;
}
