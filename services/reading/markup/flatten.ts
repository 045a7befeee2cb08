import { composed } from "../passages/composed.ts";
import type { Block, Heading, Outline } from "../passages/outline.ts";
import { attribute, type DomNode, TEXT_NODE } from "./dom.ts";

/** Holds a heading's level where its tag may be changed. */
export const LEVEL = "data-troupe-level";

const PARAGRAPHS = new Set(
  "address article aside blockquote details div dl fieldset figure footer form header hr main ol p section table ul".split(
    " ",
  ),
);
const LINES = new Set("br caption dd dt figcaption legend li option summary tr".split(" "));
/** Each keeps what is inside it on its line, where it can. */
const HOLDERS = new Set(["li", "td", "th"]);

/** The text under a node as a reader would see it, and its structure. */
export function outlineOf(root: DomNode): Outline {
  const writer = new Writer();
  // A stack of steps, because unclosed tags can nest deeper than calls can.
  const steps: (DomNode | (() => void))[] = [root];

  for (let step = steps.pop(); step; step = steps.pop()) {
    if (typeof step === "function") {
      step();
    } else if (!writeWhole(step, writer)) {
      steps.push(enter(step, writer));
      for (const child of Array.from(step.childNodes).reverse()) steps.push(child);
    }
  }

  return writer.outline();
}

function writeWhole(node: DomNode, writer: Writer): boolean {
  const level = /^h([1-6])$/.exec(node.localName ?? "")?.[1];

  if (node.nodeType === TEXT_NODE) writer.words(node.textContent);
  else if (node.localName === "pre") writer.block(verbatim(node));
  else if (level) writeHeading(node, Number(attribute(node, LEVEL) ?? level), writer);
  else return false;

  return true;
}

function writeHeading(node: DomNode, level: number, writer: Writer): void {
  // Generators of documentation end a heading with a link to itself.
  const text = verbatim(node)
    .replace(/[\s\u200b]+/g, " ")
    .replace(/(?:¶| #) ?$/, "")
    .trim();

  writer.block(text, { level, text });
}

function verbatim(node: DomNode): string {
  for (const lineBreak of node.querySelectorAll("br")) lineBreak.textContent = "\n";
  return composed(node.textContent);
}

/** Returns what to do on leaving it. */
function enter({ localName: tag = "" }: DomNode, writer: Writer): () => void {
  const holds = HOLDERS.has(tag);
  const separate = (): void => {
    if (LINES.has(tag)) writer.separate("\n");
    else if (PARAGRAPHS.has(tag)) writer.separate(writer.held > 0 ? " " : "\n\n");
  };

  separate();
  if (tag === "td" || tag === "th") writer.separate(" | ");
  if (holds) writer.held++;

  return () => {
    if (holds) writer.held--;
    separate();
  };
}

const GAPS = ["", " ", " | ", "\n", "\n\n"] as const;
type Gap = (typeof GAPS)[number];

class Writer {
  /** How many list items and cells are open. */
  held = 0;

  readonly #blocks: Block[] = [];
  #text = "";
  #gap: Gap = "\n\n";

  /** Of the gaps that are asked for between two texts, the widest is written. */
  separate(gap: Gap): void {
    if (GAPS.indexOf(gap) > GAPS.indexOf(this.#gap)) this.#gap = gap;
  }

  words(text: string): void {
    const spaced = composed(text.replace(/\s+/g, " "));

    if (spaced.startsWith(" ")) this.separate(" ");
    if (spaced.trim() !== "") this.#write(spaced.trim());
    if (spaced.endsWith(" ")) this.separate(" ");
  }

  block(text: string, heading?: Heading): void {
    if (text.trim() === "") return;

    this.separate("\n\n");
    this.#write(text.replace(/^\n+/, "").trimEnd(), heading);
    this.separate("\n\n");
  }

  outline(): Outline {
    return { text: this.#text, blocks: this.#blocks };
  }

  #write(text: string, heading?: Heading): void {
    if (this.#text !== "") this.#text += this.#gap;
    if (this.#gap.includes("\n")) this.#blocks.push({ at: this.#text.length, rank: 2 - this.#gap.length, heading });

    this.#text += text;
    this.#gap = "";
  }
}
