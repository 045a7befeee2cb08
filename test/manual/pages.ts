import { readFileSync } from "node:fs";
import { lexer, type Token, type Tokens, walkTokens } from "marked";
import { manualPages } from "../../scripts/reference/snippets.ts";

/** Each page of the manual, with all its tokens at any depth. */
export const PAGES = manualPages().map((path) => {
  const text = readFileSync(path, "utf8");
  const tokens: Token[] = [];

  walkTokens(lexer(text), (token) => void tokens.push(token));
  return { path, text, tokens, isGenerated: text.startsWith("<!-- Written by") };
});

export function blocksIn(tokens: Token[], languages: RegExp) {
  return tokens.filter((token): token is Tokens.Code => token.type === "code" && languages.test(token.lang ?? ""));
}
