import type { Passage } from "../../../events/passage.ts";
import { type Token, tokensOf } from "./terms.ts";

export interface Field {
  words: string[];
  forms: string[];
}

/** `head` is the entry's title and the headings above the passage. */
export interface PassageTerms {
  head: Field;
  body: Field;
}

export function termsOf({ text, heading }: Passage, title: string | undefined): PassageTerms {
  // A document's first heading is often its title too, and must not count twice.
  const headings = new Set([title ?? "", ...(heading?.split(" › ") ?? [])]);

  return { head: fieldOf(tokensOf([...headings].join("\n"))), body: fieldOf(tokensOf(text)) };
}

export function fieldOf(tokens: Token[]): Field {
  const field: Field = { words: [], forms: [] };

  for (const { words, forms } of tokens) {
    for (const word of words) field.words.push(word);
    for (const form of forms) field.forms.push(form);
  }
  return field;
}

export function lengthOf({ head, body }: PassageTerms): number {
  return head.words.length + body.words.length;
}

/** As it is stored, and then read by `unpacked`. The words come first and in order, so that phrases can be found. */
export function packed({ head, body }: PassageTerms): string {
  return [head.words, body.words, head.forms, body.forms].map((terms) => terms.join(" ")).join("\n");
}

export function unpacked(stored: string): PassageTerms {
  const lines = stored.split("\n");
  const line = (index: number): string[] => (lines[index] ? lines[index].split(" ") : []);

  return { head: { words: line(0), forms: line(2) }, body: { words: line(1), forms: line(3) } };
}

/** An engine holds each term under its collection's number. A search then never reads another collection's lists. */
export function tagged(collection: number, term: string): string {
  return `${collection}:${term}`;
}
