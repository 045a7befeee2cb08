// Martin Porter's second English stemmer. While a word is worked on, `Y` stands for a y that is a consonant.

type Endings = [ending: string, replacement: string][];

/** Where the two regions begin in which an ending may be changed. */
interface Regions {
  first: number;
  second: number;
}

const IRREGULAR = new Map(
  pairs(`skis:ski skies:sky dying:die lying:lie tying:tie idly:idl gently:gentl ugly:ugli early:earli only:onli
    singly:singl sky:sky news:news howe:howe atlas:atlas cosmos:cosmos bias:bias andes:andes`),
);
const NOT_PARTICIPLES = new Set("inning outing canning herring earring proceed exceed succeed".split(" "));

const DERIVED = pairs(`tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize ational:ate ation:ate
  ator:ate alism:al aliti:al alli:al fulness:ful ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble bli:ble ogi:og
  fulli:ful lessli:less li`);
const QUALITIES = pairs("tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful ness ative");
const RESIDUES = pairs("al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion");

/** What must stand before some of the endings. */
const AFTER: Record<string, RegExp> = { ogi: /l$/, li: /[cdeghkmnrt]$/, ion: /[st]$/ };

const VOWEL = /[aeiouy]/;
const SHORT_SYLLABLE = /(^[aeiouy][^aeiouy]|[^aeiouy][aeiouy][^aeiouywxY])$/;

/** Words that are not wholly of the letters a to z stay as they are. */
export function stem(word: string): string {
  if (!/^[a-z]{3,}$/.test(word)) return word;

  const irregular = IRREGULAR.get(word);
  if (irregular) return irregular;

  const marked = word.replace(/(^|[aeiouy])y/g, "$1Y");
  const regions = regionsOf(marked);
  const singular = withoutPlural(marked);
  if (NOT_PARTICIPLES.has(singular)) return singular;

  let rest = withoutParticiple(singular, regions).replace(/(?<=.[^aeiouy])[yY]$/, "i");
  rest = replaced(rest, DERIVED, regions.first);
  rest = replaced(rest, QUALITIES, rest.endsWith("ative") ? regions.second : regions.first);
  rest = replaced(rest, RESIDUES, regions.second);

  return withoutLastLetter(rest, regions).toLowerCase();
}

function regionsOf(word: string): Regions {
  const after = (start: number): number => {
    const found = word.slice(start).search(/[aeiouy][^aeiouy]/);
    return found < 0 ? word.length : start + found + 2;
  };

  const first = /^(gener|commun|arsen)/.exec(word)?.[0].length ?? after(0);
  return { first, second: after(first) };
}

function withoutPlural(word: string): string {
  if (word.endsWith("sses")) return word.slice(0, -2);
  if (/ie[ds]$/.test(word)) return word.slice(0, word.length > 4 ? -2 : -1);

  return /[aeiouy].*[^us]s$/.test(word) ? word.slice(0, -1) : word;
}

function withoutParticiple(word: string, { first }: Regions): string {
  const eed = word.search(/eed(ly)?$/);
  if (eed >= 0) return eed >= first ? word.slice(0, eed + 2) : word;

  const base = word.replace(/(ed|ing)(ly)?$/, "");
  if (base === word || !VOWEL.test(base)) return word;
  if (/([bdfgmnprt])\1$/.test(base)) return base.slice(0, -1);

  const isShort = first >= base.length && SHORT_SYLLABLE.test(base);
  return isShort || /(at|bl|iz)$/.test(base) ? `${base}e` : base;
}

/** Only the longest ending that the word has is considered. */
function replaced(word: string, endings: Endings, region: number): string {
  const [ending, replacement] = endings.find(([candidate]) => word.endsWith(candidate)) ?? [];
  if (ending === undefined) return word;

  const base = word.slice(0, -ending.length);
  return base.length >= region && (AFTER[ending]?.test(base) ?? true) ? base + replacement : word;
}

function withoutLastLetter(word: string, { first, second }: Regions): string {
  const base = word.slice(0, -1);

  if (word.endsWith("ll")) return base.length >= second ? base : word;
  if (!word.endsWith("e")) return word;
  return base.length >= second || (base.length >= first && !SHORT_SYLLABLE.test(base)) ? base : word;
}

/** Longest first. */
function pairs(list: string): Endings {
  const entries: Endings = list.split(/\s+/).map((pair) => {
    const [from = "", to = ""] = pair.split(":");
    return [from, to];
  });

  return entries.sort(([a], [b]) => b.length - a.length);
}
