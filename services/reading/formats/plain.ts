import { type Block, passagesOf } from "../passages/outline.ts";
import type { Content } from "./content.ts";

/** A line after a blank one, or after a bracket that closes at the margin. A comment stays with what it is above. */
const BLOCK_START = /(?:^[ \t]*|^(?:[})\]]+;?|end))\n(?=([ \t]*)[^\s})\]])/gm;

/** Prose and source code alike: paragraphs and top-level declarations are the blocks that are indented least. */
export function parsePlain(text: string, format: "text" | "code" = "text"): Content {
  return { format, passages: passagesOf({ text, blocks: blocksOf(text) }, { hasLines: true }) };
}

export function blocksOf(text: string): Block[] {
  return Array.from(text.matchAll(BLOCK_START), ({ 0: before, 1: indent = "", index }) => ({
    at: index + before.length,
    rank: indent.length,
  }));
}
