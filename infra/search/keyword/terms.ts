// Turns text into terms. The engines only store and find these, so both read text in the same way.
// A term holds no white space, and no ASCII but letters, digits and `_ - . = + #`.
import { stem as englishStem } from "porter2";
import { STOP_WORDS } from "./stop-words.ts";

/** What stands between spaces and punctuation. */
export interface Token {
  kind: "word" | "stop" | "identifier" | "unspaced";
  /** In order: a word's stem, the stems of an identifier's parts, or the characters of a script without spaces. */
  words: string[];
  /** What else finds it: a word as it was written, a whole identifier, or each two neighbouring characters. */
  forms: string[];
}

/** Begins the term for a word as it was written, where that differs from its stem. */
export const EXACT = "=";

const LONGEST_TERM = 80;
const REMEMBERED_TOKENS = 20_000;

/** Korean has spaces, but joins particles to its words. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hira}\p{sc=Kana}ー\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}`;
const LETTER = String.raw`[^\P{L}${UNSPACED}]`;
const RUN = String.raw`(?:[a-zA-Z\d]|${LETTER}|[^\P{N}${UNSPACED}]|[^\P{M}${UNSPACED}]){1,200}`;
const SPACED = String.raw`${RUN}(?:(?:_{1,3}|[-.'])${RUN}){0,20}(?:(?:\+\+|#)(?!\w))?`;

const TOKEN = new RegExp(String.raw`${SPACED}|[${UNSPACED}]{1,5000}|\p{Extended_Pictographic}`, "gu");
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
const PART_BOUNDARY = /[_+#]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})/u;

/** Accents, the optional vowels of Hebrew and Arabic, soft hyphens, joiners and variation selectors. */
const IGNORED = /[\u0300-\u036f]|(?=\p{M})[\u0591-\u05c7]|[\u064b-\u065f]|\u0640|\u00ad|\u200c|\u200d|\p{VS}/gu;
/** Letters that Unicode does not take apart. */
const PLAIN: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  þ: "th",
  ı: "i",
  ς: "σ",
};

const remembered = new Map<string, Token[]>();

export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];

  for (const written of withoutAccents(text).match(TOKEN) ?? []) {
    for (const token of remembered.get(written) ?? read(written)) tokens.push(token);
  }
  return tokens;
}

function withoutAccents(text: string): string {
  if (!/\P{ASCII}/u.test(text)) return text;

  return text.normalize("NFKD").replace(IGNORED, "").normalize("NFC").replace(/[’ʼ]/g, "'").replaceAll("\u2010", "-");
}

function read(written: string): Token[] {
  if (IS_UNSPACED.test(written)) return [unspaced(written)];
  if (remembered.size >= REMEMBERED_TOKENS) remembered.clear();

  // A piece of a string keeps the whole of it in memory, and a copy does not.
  const copy = Buffer.from(written).toString();
  const tokens = spaced(copy.replace(/'(s|d|m|ll|re|ve)\b|(?<=n)'(?=t\b)/gi, ""));

  remembered.set(copy, tokens);
  return tokens;
}

function unspaced(run: string): Token {
  const words = [...run];
  return { kind: "unspaced", words, forms: words.slice(1).map((second, index) => words[index] + second) };
}

/** Hyphens and dots join an identifier only if it has a digit: `ERR-4012` is one, and `well-known` is two words. */
function spaced(written: string): Token[] {
  const tokens = written.split(/[-.']/).map(wordOrIdentifier);
  if (tokens.length === 1 || !/\d/.test(written) || written.includes("'")) return tokens;

  const inner = tokens.filter(({ kind }) => kind === "identifier").flatMap(({ forms }) => forms);
  return [{ kind: "identifier", words: tokens.flatMap(({ words }) => words), forms: [...inner, folded(written)] }];
}

function wordOrIdentifier(written: string): Token {
  const parts = written.split(PART_BOUNDARY).filter(Boolean);
  if (parts.length === 1 && parts[0] === written) return word(folded(written));

  const words = parts.flatMap((part) => word(folded(part)).words);
  return { kind: "identifier", words, forms: [stem(folded(written))] };
}

function word(plain: string): Token {
  if (STOP_WORDS.has(plain)) return { kind: "stop", words: [plain], forms: [] };

  const root = stem(plain);
  return { kind: "word", words: [root], forms: root === plain ? [] : [EXACT + plain] };
}

/** Stems are stored, so the stemmer's version is pinned. Its rules are for the letters a to z alone. */
function stem(plain: string): string {
  return /^[a-z]+$/.test(plain) ? englishStem(plain) : plain;
}

function folded(written: string): string {
  const plain = written.toLowerCase().replace(/[ßæœøłđðþıς]/g, (letter) => PLAIN[letter] ?? letter);
  return plain.slice(0, LONGEST_TERM).toWellFormed();
}
