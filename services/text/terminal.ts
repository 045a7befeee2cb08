// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding them is this file's job

/** Colours and cursor moves. */
const CONTROL_SEQUENCE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]/u;
/** Titles, links and clipboard writes. */
const CONTROL_STRING = /(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])\P{Cc}*(?:\x07|\x1b\\|\x9c)/u;
const SHORT_ESCAPE = /\x1b[ -/]*[0-~]/u;
const CONTROL = /[^\P{Cc}\n\t]/u;
const BIDI_OVERRIDE = /[\u202a-\u202e\u2066-\u2069]/u;
/** Zero-width and tag characters, among others: harmless to a terminal, but a reader cannot see them. */
const INVISIBLE = /[\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;

const UNPRINTABLE = anyOf(CONTROL_SEQUENCE, CONTROL_STRING, SHORT_ESCAPE, CONTROL, BIDI_OVERRIDE);
const HIDDEN = anyOf(CONTROL, BIDI_OVERRIDE, INVISIBLE);

/**
 * The text without anything that a terminal would obey. Safe chunk by chunk: every sequence starts with a
 * control character, which always goes, so the remainder of a split sequence is plain text.
 */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, "");
}

/** The text with all that a terminal would obey or not show spelt out, for a person who must judge it. */
export function visible(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16).padStart(4, "0");
    return code.length > 4 ? `\\u{${code}}` : `\\u${code}`;
  });
}

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"), "gu");
}
