import { Problem } from "../../commands/problem.ts";
import { extract } from "./extract.ts";
import { charsetOfMediaType, textOf } from "./formats/characters.ts";
import { identify } from "./formats/identify.ts";

const LAID_OUT: unknown[] = ["html", "pdf", "docx"];

/** A download as one text. What is text already stays as it is. It rejects with the reason if there is none. */
export async function wholeTextOf(
  name: string,
  bytes: Uint8Array,
  options: { mediaType?: string; signal: AbortSignal },
): Promise<{ title?: string; text: string }> {
  const format = identify(name, bytes, options.mediaType);
  const isText = typeof format === "string" && !LAID_OUT.includes(format);

  const text = isText ? textOf(bytes, charsetOfMediaType(options.mediaType)) : undefined;
  if (text !== undefined) return { text };

  const extraction = await extract(name, bytes, options);
  if (extraction.status !== "extracted") throw new Problem("invalid", extraction.reason);

  return { title: extraction.title, text: extraction.passages.map((passage) => passage.text).join("\n\n") };
}
