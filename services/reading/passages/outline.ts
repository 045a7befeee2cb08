import type { Passage } from "../../../events/passage.ts";
import { asLabel } from "./label.ts";
import { lineCounter } from "./lines.ts";
import { type Seam, spansOf } from "./spans.ts";

export interface Heading {
  level: number;
  text: string;
}

/** Where a paragraph, a heading or the like starts. It lasts until the next. */
export interface Block extends Seam {
  heading?: Heading;
}

/** A document's text and its structure. */
export interface Outline {
  text: string;
  blocks: Block[];
}

interface Section {
  start: number;
  headings: Heading[];
  /** Counted from `start`. */
  seams: Seam[];
}

/** No passage runs on past a heading. `hasLines` says that the text's lines are those of the file. */
export function passagesOf({ text, blocks }: Outline, { hasLines }: { hasLines: boolean }): Passage[] {
  const sections = sectionsOf(blocks);
  const lineAt = lineCounter(text);

  return sections.flatMap(({ start, headings, seams }, index) => {
    const body = text.slice(start, sections[index + 1]?.start);
    const heading = headings.flatMap((each) => each.text || []).join(" › ");

    return spansOf(body, seams).map((span): Passage => {
      const passage: Passage = { text: body.slice(span.start, span.end) };
      if (heading) passage.heading = heading;
      if (hasLines) passage.lines = [lineAt(start + span.start), lineAt(start + span.end - 1)];

      return passage;
    });
  });
}

/** The first heading, if it is of the top level. */
export function titleOf({ blocks }: Outline): string | undefined {
  const first = blocks.find((block) => block.heading)?.heading;
  return first?.level === 1 ? first.text : undefined;
}

/** A heading with nothing under it goes with what follows, or at the very end with what came before. */
function sectionsOf(blocks: Block[]): Section[] {
  const lastOfBody = blocks.findLastIndex((block) => !block.heading);
  let section: Section = { start: 0, headings: [], seams: [] };
  const sections = [section];

  for (const [index, { at, rank, heading }] of blocks.entries()) {
    if (!heading) {
      section.seams.push({ at: at - section.start, rank });
    } else if (section.seams.length === 0) {
      section.headings = under(section.headings, heading);
    } else if (index < lastOfBody) {
      section = { start: at, headings: under(section.headings, heading), seams: [] };
      sections.push(section);
    }
  }

  return sections;
}

function under(headings: Heading[], { level, text }: Heading): Heading[] {
  return [...headings.filter((outer) => outer.level < level), { level, text: asLabel(text) }];
}
