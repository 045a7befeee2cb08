import { jsonrepair } from "jsonrepair";
import { isTooDeep, nestedPast } from "../../commands/nesting.ts";
import { canonical, type Json } from "../../events/json.ts";

const MOST_CANDIDATES = 100;
/** Repair can take time that grows faster than its input. */
const MOST_REPAIRED = 200_000;
const QUOTED = /"(?:[^"\\]|\\.)*"|(?<!\w)'(?:[^'\\]|\\.)*'/gs;

export type Reading = { value: Json } | { flaw: string };

/**
 * Finds the JSON in a model's reply, in passes: plain, fenced, embedded in prose, and then repaired. `flawOf`
 * says what is wrong with a value. Two different values that both fit are not chosen between, because one of
 * them may only be a quotation.
 */
export function readJson(text: string, flawOf: (value: Json) => string | undefined): Reading {
  const plain = parse(text);
  const pieces = plain.length > 0 ? [] : candidatesIn(text).slice(0, MOST_CANDIDATES);
  const values = [...plain, ...pieces.flatMap(parseOrRepair)];
  if (values.some((value) => isTooDeep(value))) return { flaw: `its JSON is ${nestedPast()}.` };

  const distinct = [...new Map(values.map((value) => [canonical(value), value]))];
  const readings = distinct.map(([shown, value]) => ({ value, size: shown.length, flaw: flawOf(value) }));
  const [fitting, rival] = readings.filter(({ flaw }) => flaw === undefined);

  if (rival) return { flaw: "it holds more than one JSON value, and which is meant is not clear." };
  if (fitting) return { value: fitting.value };

  const [largest] = readings.sort((a, b) => b.size - a.size);
  return { flaw: largest?.flaw ?? "it holds no complete JSON value." };
}

/** What is wrong with arguments that could not be read. */
export function argumentsFlaw(spelling: string): string {
  return parse(spelling).some((value) => isTooDeep(value)) ? nestedPast() : "not a JSON object";
}

function parse(text: string): Json[] {
  try {
    return [JSON.parse(text)];
  } catch {
    return [];
  }
}

/** Only text whose brackets all close is repaired: syntax may be mended, but an ending is never invented. */
function parseOrRepair(piece: string): Json[] {
  const parsed = parse(piece);
  if (parsed.length > 0 || piece.length > MOST_REPAIRED || bracketed(piece).pieces[0] !== piece) return parsed;

  // Prose in square brackets would come out as a list of words.
  if (!/^(\{|\[\s*[[{"'\d])/.test(piece)) return [];

  try {
    return parse(jsonrepair(piece.replace(QUOTED, withBracketsEscaped)));
  } catch {
    return [];
  }
}

/** The repairer takes a text with an odd bracket in it for one that has lost its closing quote. */
function withBracketsEscaped(quoted: string): string {
  return quoted.replace(/\\.|[[\]{}]/gs, (found) =>
    found.length > 1 ? found : `\\u00${found.charCodeAt(0).toString(16)}`,
  );
}

/** A fence inside a value that was cut off is only something that the value quotes. */
function candidatesIn(text: string): string[] {
  const { pieces, unclosedAt } = bracketed(text);
  const isCut = unclosedAt !== undefined && /^[[{][\s[{]*"/.test(text.slice(unclosedAt));

  return [...fenced(isCut ? text.slice(0, unclosedAt) : text), ...pieces];
}

function fenced(text: string): string[] {
  const blocks = text.split("```").filter((_, index, all) => index % 2 === 1 && index < all.length - 1);
  return blocks.map((block) => block.replace(/^[a-z0-9]*\r?\n/i, "").trim());
}

/** Each outermost `{…}` or `[…]`. One that never closes takes the rest of the text with it. */
function bracketed(text: string): { pieces: string[]; unclosedAt: number | undefined } {
  const pieces: string[] = [];
  let depth = 0;
  let start = 0;
  let isQuoted = false;

  for (let index = 0; index < text.length; index++) {
    const character = text[index];

    if (isQuoted) {
      if (character === "\\") index++;
      else isQuoted = character !== '"';
    } else if (character === "{" || character === "[") {
      if (depth++ === 0) start = index;
    } else if (depth > 0 && (character === "}" || character === "]")) {
      if (--depth === 0) pieces.push(text.slice(start, index + 1));
    } else {
      isQuoted = depth > 0 && character === '"';
    }
  }

  return { pieces, unclosedAt: depth > 0 ? start : undefined };
}
