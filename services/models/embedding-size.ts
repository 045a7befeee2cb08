// No tokenizer is at hand, so a text is measured in bytes.

/** Prose has about four bytes to a token, and code and most other scripts fewer. */
const BYTES_PER_TOKEN = { likely: 4, cautious: 3 };
/** For a model's own markers, and the prefix that names its task. */
const TOKENS_ADDED = 32;

export function likelyTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN.likely) || 1;
}

/** For keeping within a limit, at the cost of one refused request when it is too low. */
export function cautiousTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN.cautious);
}

export function mostTokens(text: string): number {
  return Buffer.byteLength(text) + TOKENS_ADDED;
}

/** The start of a text, in whole characters, that should fit in so many tokens. */
export function cutTo(tokens: number, text: string): string {
  if (cautiousTokens(text) <= tokens) return text;

  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(tokens * BYTES_PER_TOKEN.cautious));
  return text.slice(0, read);
}
