import mammoth from "mammoth";
import { Problem } from "../../../commands/problem.ts";
import { checkLength, MEGABYTE, SPLIT_IT, shownSize } from "../bounds/limits.ts";
import { documentOf } from "../markup/dom.ts";
import { outlineOf } from "../markup/flatten.ts";
import { passagesOf, titleOf } from "../passages/outline.ts";
import { type Content, corrupt } from "./content.ts";
import { inflatesBeyond } from "./inflated-size.ts";

const MOST_INFLATED = 32 * MEGABYTE;

export async function parseDocx(bytes: Uint8Array): Promise<Content> {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (inflatesBeyond(MOST_INFLATED, buffer)) {
    throw new Problem("invalid", `Too large: it unpacks to over the limit of ${shownSize(MOST_INFLATED)}. ${SPLIT_IT}`);
  }

  const document = documentOf(await htmlOf(buffer));
  const outline = outlineOf(document);
  checkLength(outline.text.length);

  if (outline.text.trim() === "" && document.querySelector("img")) {
    throw new Problem("invalid", "No text: it holds only pictures. Run them through OCR first.");
  }

  const title = document.querySelector("h1.title")?.textContent ?? titleOf(outline);
  return { format: "docx", title, passages: passagesOf(outline, { hasLines: false }) };
}

async function htmlOf(buffer: Buffer): Promise<string> {
  const options = {
    styleMap: ["p[style-name='Title'] => h1.title:fresh"],
    includeEmbeddedStyleMap: false,
    externalFileAccess: false,
    // Pictures are never unpacked.
    convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
  };

  try {
    return (await mammoth.convertToHtml({ buffer }, options)).value;
  } catch {
    throw new Problem("invalid", corrupt("DOCX"));
  }
}
