import { checkLength } from "../bounds/limits.ts";
import { documentOf } from "../markup/dom.ts";
import { mainTextOf } from "../markup/main-text.ts";
import { passagesOf, titleOf } from "../passages/outline.ts";
import type { Content } from "./content.ts";

/** Undefined if it has no tags, and so is plain text. */
export function parseHtml(html: string): Content | undefined {
  if (!/<[a-z!]/i.test(html)) return undefined;

  const document = documentOf(html);
  const title = document.querySelectorAll("title").find((node) => !node.closest("svg"))?.textContent;

  const outline = mainTextOf(document);
  checkLength(outline.text.length);

  return { format: "html", title: title || titleOf(outline), passages: passagesOf(outline, { hasLines: false }) };
}
