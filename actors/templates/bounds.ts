// The limits on a template's text, and words for those that Liquid keeps itself.
import { type Liquid, Parser, type Template, TokenKind, type TopLevelToken } from "liquidjs";
import { nestedPast } from "../../commands/nesting.ts";

const MOST_CHARACTERS = 1_000_000;
/** For each variable, Liquid counts lines from the start of the text. */
const MOST_WORDS = 2000;
const MOST_LEVELS = 100;

/** A dotted path is one word. */
const WORD_OR_BRACKET = /[\p{L}\p{N}_][\p{L}\p{N}_.-]*|[[\]()]/gu;

const REASONS = new Map([
  ["template render limit exceeded", "it takes longer than the limit of 10 seconds"],
  ["memory alloc limit exceeded", "its ranges and filters make more than the limit of 50 million items and characters"],
  ["Invalid string length", "it comes to far more text than the limit"],
  ["Cannot convert object to primitive value", "it uses an object as text. Pass it through the json filter first"],
]);

export function parseBounded(liquid: Liquid, text: string, file?: string): Template[] {
  if (text.length > MOST_CHARACTERS) throw new Error("it is longer than the limit of a million characters");
  return new BoundedParser(liquid).parse(text, file);
}

/** Liquid's words, and the engine's, name no figure and no way out. */
export function reworded(reason: string): string {
  return REASONS.get(reason) ?? reason;
}

class BoundedParser extends Parser {
  #words = 0;
  #depth = 0;

  override parseTokens(tokens: TopLevelToken[]): Template[] {
    for (const token of tokens) if (token.kind !== TokenKind.HTML) this.#count(token.getText());
    return super.parseTokens(tokens);
  }

  override parseToken(token: TopLevelToken, rest: TopLevelToken[]): ReturnType<Parser["parseToken"]> {
    if (this.#depth++ > MOST_LEVELS) throw tooDeep();

    const node = super.parseToken(token, rest);
    this.#depth--;
    return node;
  }

  #count(tag: string): void {
    let [words, depth] = [0, 0];

    for (const [piece] of tag.matchAll(WORD_OR_BRACKET)) {
      if (piece === "[" || piece === "(") depth++;
      else if (piece === "]" || piece === ")") depth = Math.max(0, depth - 1);
      else words++;

      if (depth > MOST_LEVELS) throw tooDeep();
    }

    this.#words += Math.max(1, words);
    if (this.#words > MOST_WORDS) throw new Error("its tags hold more than the limit of 2,000 words");
  }
}

function tooDeep(): Error {
  return new Error(`it is ${nestedPast(MOST_LEVELS)}`);
}
