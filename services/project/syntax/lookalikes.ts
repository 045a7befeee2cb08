// What word processors, chats and web pages put in place of the characters that a format needs.

export const CURLY_QUOTES = "these are curly quotes, which count as part of the text. Type plain ones: \" or '.";

const INVISIBLE = /[\u00a0\u2000-\u200d\u202f\u2060\u3000\ufeff]/;
/** In a line's indentation, in its key, or after its colon or dash. Within text, such a space is the writer's own. */
const INVISIBLE_IN_SYNTAX = new RegExp(`^[ \\t]*(?:- +)?[\\w.-]*[:=]? ?(${INVISIBLE.source})`);

export function isInCurlyQuotes(value: string): boolean {
  return /^[“”„][^“”„]*[“”]$|^[‘’][^‘]*’$/.test(value);
}

export function hasInvisible(text: string): boolean {
  return INVISIBLE.test(text);
}

/** Why a line is not what it looks like, if it is not. */
export function lookalikeIn(line: string): string | undefined {
  if (/^\s*[–—•] /.test(line)) return `an item of a list begins with a plain "-", and this has "${line.trim()[0]}".`;

  const code = INVISIBLE_IN_SYNTAX.exec(line)?.[1]?.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
  return code && `this line has U+${code}, a special space that comes with pasted text. Type the line again.`;
}
