import { characterBoundary } from "../../text/boundary.ts";

const AIM = 1500;
const SHORTEST = 300;
/** A text of up to this length is not cut, and a cut in prose falls within it. */
const COMFORTABLE = 2000;
/** How far a span stretches to keep a block whole. With a label before it, it is still under 4,000. */
const LONGEST = 3600;

/** Where to cut when the structure offers nowhere, best first. Chinese and Japanese put no space after a stop. */
const BREAKS = [/\n[ \t]*\n/g, /[.!?…؟।]["'”’)\]]*\s|[。！？][」』”）]*/g, /\n/g, /[ \t]|[，、；]/g];

/** A place where a block starts. The lower its rank, the better it is to cut there. */
export interface Seam {
  at: number;
  rank: number;
}

export interface Span {
  start: number;
  end: number;
}

/** Cuts a text into spans of a passage's size, with no blank lines around them. The seams are in order. */
export function spansOf(text: string, seams: readonly Seam[] = []): Span[] {
  const length = text.trimEnd().length;
  const spans: Span[] = [];
  let passed = 0;

  for (let start = afterBlankLines(text, 0); start < length; ) {
    while ((seams[passed]?.at ?? Infinity) < start + SHORTEST) passed++;

    const cut = length - start <= COMFORTABLE ? length : nextCut(text, { start, end: length }, seams, passed);
    spans.push({ start, end: start + text.slice(start, cut).trimEnd().length });
    start = afterBlankLines(text, cut);
  }

  return spans;
}

/** Keeps the indentation of the first line that has text, unless that would fill a span. */
function afterBlankLines(text: string, from: number): number {
  const visible = /\S/g;
  visible.lastIndex = from;

  const first = visible.exec(text)?.index ?? text.length;
  const lineStart = from + text.slice(from, first).lastIndexOf("\n") + 1;
  return first - lineStart < SHORTEST ? lineStart : first;
}

function nextCut(text: string, rest: Span, seams: readonly Seam[], firstSeam: number): number {
  const furthest = Math.min(rest.start + LONGEST, rest.end - SHORTEST);
  const seam = bestSeam(seams, firstSeam, furthest, rest.start + AIM);
  const couldStayWhole = rest.end - rest.start <= LONGEST;

  if (couldStayWhole && seams.length > 0 && (seam === undefined || seam.rank > 0)) return rest.end;
  return seam?.at ?? cutInProse(text, rest);
}

function bestSeam(seams: readonly Seam[], first: number, furthest: number, aim: number): Seam | undefined {
  let best: Seam | undefined;

  for (let index = first; index < seams.length; index++) {
    const seam = seams[index] as Seam;
    if (seam.at > furthest) break;

    const isNearer = seam.rank === best?.rank && Math.abs(seam.at - aim) < Math.abs(best.at - aim);
    if (!best || seam.rank < best.rank || isNearer) best = seam;
  }

  return best;
}

function cutInProse(text: string, { start, end }: Span): number {
  const reach = text.slice(start, Math.min(start + COMFORTABLE, end - SHORTEST));

  for (const pattern of BREAKS) {
    const breaks = Array.from(reach.matchAll(pattern), (match) => ({ at: match.index + match[0].length, rank: 0 }));
    const best = bestSeam(breaks, 0, reach.length, AIM);
    if (best && best.at >= AIM / 2) return start + best.at;
  }

  return start + graphemeBoundary(reach, AIM);
}

let graphemes: Intl.Segmenter | undefined;

/** An accent stays with its letter, and an emoji of several parts stays whole. */
function graphemeBoundary(text: string, index: number): number {
  graphemes ??= new Intl.Segmenter("en", { granularity: "grapheme" });

  const boundary = graphemes.segment(text).containing(index)?.index ?? 0;
  return boundary >= SHORTEST ? boundary : characterBoundary(text, index);
}
