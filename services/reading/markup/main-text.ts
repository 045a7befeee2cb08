import { Readability } from "@mozilla/readability";
import type { Outline } from "../passages/outline.ts";
import type { DomNode } from "./dom.ts";
import { LEVEL, outlineOf } from "./flatten.ts";

const NEVER_TEXT = "script, style, noscript, template, svg, canvas, iframe, select, title";
const NAVIGATION = "nav, [role=navigation], [role=search], [role=banner], [role=contentinfo], dialog";
const MAIN = "main, [role=main]";

/** Readability's answer is believed if it has this many characters, and this share of the page's. */
const FEWEST_CHARACTERS = 500;
const SMALLEST_SHARE = 1 / 3;
/** Past these, Readability takes minutes. */
const MOST_ELEMENTS = 30_000;
const MOST_DEPTH = 60;

/** What a page says, without what surrounds that. It takes the document apart. */
export function mainTextOf(document: DomNode): Outline {
  removeSurroundings(document);

  // The author's word is better than a guess: Readability drops a section for having a name like "pagination".
  const [main, another] = document.querySelectorAll(MAIN);
  const marked = main && !another ? outlineOf(main) : undefined;
  if (marked?.text) return marked;

  const whole = outlineOf(document);
  if (whole.text.length < FEWEST_CHARACTERS) return whole;

  const article = articleOf(document);
  const enough = Math.max(FEWEST_CHARACTERS, whole.text.length * SMALLEST_SHARE);
  return article && article.text.length >= enough ? withTopHeading(article, whole) : whole;
}

function removeSurroundings(document: DomNode): void {
  for (const node of document.querySelectorAll(`${NEVER_TEXT}, ${NAVIGATION}`)) node.remove();

  for (const node of document.querySelectorAll("header, footer")) {
    const isOfThePage = !node.closest(`article, section, ${MAIN}`) && !node.querySelector("h1");
    if (isOfThePage) node.remove();
  }
}

function articleOf(document: DomNode): Outline | undefined {
  if (!document.querySelector("html > body") || isDeeperThan(MOST_DEPTH, document)) return undefined;

  // Readability turns each h1 into an h2.
  for (const heading of document.querySelectorAll("h1")) heading.setAttribute(LEVEL, "1");

  try {
    const options = { maxElemsToParse: MOST_ELEMENTS, serializer: (node: unknown) => node as DomNode };
    const article = new Readability<DomNode>(document, options).parse()?.content;
    return article ? outlineOf(article) : undefined;
  } catch {
    return undefined;
  }
}

function isDeeperThan(depth: number, node: DomNode): boolean {
  return depth < 0 || Array.from(node.children).some((child) => isDeeperThan(depth - 1, child));
}

/** Readability often leaves out the heading at the top of the page. */
function withTopHeading(article: Outline, whole: Outline): Outline {
  const topOf = ({ blocks }: Outline) => blocks.find((block) => block.heading?.level === 1)?.heading;

  const heading = topOf(whole);
  if (!heading || topOf(article)) return article;

  const opening = `${heading.text}\n\n`;
  const moved = article.blocks.map((block) => ({ ...block, at: block.at + opening.length }));
  return { text: opening + article.text, blocks: [{ at: 0, rank: 0, heading }, ...moved] };
}
