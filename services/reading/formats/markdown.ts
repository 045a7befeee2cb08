import { Lexer, type Token, Tokenizer, type Tokens } from "marked";
import { countBreaks } from "../passages/lines.ts";
import { type Block, passagesOf, titleOf } from "../passages/outline.ts";
import type { Content } from "./content.ts";

const FRONT_MATTER = /^\n*(---|\+\+\+)[ \t]*\n(?=[\w"#]|\1)(?:[\s\S]*?\n)??(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const TITLE = /^title[ \t]*[:=][ \t]*(["']?)([^\s|>].*)\1$/m;
const QUOTATION = /^(?: {0,3}>[^\n]*\n?)+/;

/** What is inside a quotation is never cut at, and parsing it takes quadratic time. */
class ShallowTokenizer extends Tokenizer {
  override blockquote(rest: string): Tokens.Blockquote | undefined {
    const raw = QUOTATION.exec(rest)?.[0];
    return raw === undefined ? undefined : { type: "blockquote", raw, text: raw, tokens: [] };
  }
}

/** Front matter is no block, so it stays with the first passage, where its tags and summary can be found. */
export function parseMarkdown(text: string): Content {
  const head = FRONT_MATTER.exec(text)?.[0] ?? "";
  const outline = { text, blocks: blocksFrom(head.length, text) };

  return {
    format: "markdown",
    title: TITLE.exec(head)?.[2] ?? titleOf(outline),
    passages: passagesOf(outline, { hasLines: true }),
  };
}

/** Inline syntax is left unparsed: it is the slow part, and passages are the text as written. */
function blocksFrom(start: number, text: string): Block[] {
  const blocks: Block[] = [];
  let passed = start;

  for (const token of new Lexer({ gfm: true, tokenizer: new ShallowTokenizer() }).blockTokens(text.slice(start), [])) {
    const raw = token.raw.trim();
    if (raw === "") continue;

    // The lexer gives no positions, drops a repeated link definition, and respells some lines after a token's first.
    const found = text.indexOf(raw.split("\n", 1)[0] as string, passed);
    if (found < 0) continue;

    blocks.push(blockOf(token, text.lastIndexOf("\n", found) + 1));
    passed = text.startsWith(raw, found) ? found + raw.length : afterBreaks(text, found, countBreaks(raw));
  }

  return blocks;
}

function afterBreaks(text: string, from: number, breaks: number): number {
  let at = from;
  for (let left = breaks; left > 0; left--) at = text.indexOf("\n", at) + 1 || text.length;

  return at;
}

function blockOf(token: Token, at: number): Block {
  if (token.type !== "heading") return { at, rank: 0 };
  return { at, rank: 0, heading: { level: token.depth, text: wordsOf(Lexer.lexInline(token.text.slice(0, 500))) } };
}

function wordsOf(tokens: Token[]): string {
  return tokens
    .filter((token) => token.type !== "html")
    .map((token) => ("tokens" in token && token.tokens ? wordsOf(token.tokens) : "text" in token ? token.text : " "))
    .join("");
}
