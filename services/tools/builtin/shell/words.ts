// Not a shell parser: it knows a small part of the language for certain, and gives up on everything else.
// General parsers guess instead, and take `a#b` for a comment or an unclosed quote for a word.

const BARE = /[\p{L}\p{M}\p{N}_@%+=:,./^~#*?[\]-]/u;
const ESCAPED = /\\./u;
const SINGLE_QUOTED = /'[^']*'/u;
const DOUBLE_QUOTED = /"(?:[^"$`\\]|\\.)*"/u;

const QUOTED = new RegExp([ESCAPED, SINGLE_QUOTED, DOUBLE_QUOTED].map((part) => part.source).join("|"), "gu");
const WORD = new RegExp(`[ \\t]*((?:${BARE.source}|${QUOTED.source})+)[ \\t]*`, "guy");

/** Line breaks, other control characters, and halves of characters. */
const UNREADABLE = /[^\P{Cc}\t]|\p{Cs}/u;
const COMMENT_OR_HOME = /^[#~]|[=:]~/;

export interface Word {
  /** As written. */
  source: string;
  /** What the program receives, unless the word globs. */
  text: string;
  /** Whether the shell may put the names of files in its place. */
  globs: boolean;
}

/** The program and its arguments, or undefined unless the shell would simply run that one program. */
export function parseWords(command: string): Word[] | undefined {
  if (UNREADABLE.test(command)) return undefined;

  const matches = [...command.matchAll(WORD)];
  if (matches.map(([whole]) => whole).join("") !== command) return undefined;

  const sources = matches.map(([, source = ""]) => source);
  if (sources.some((source) => COMMENT_OR_HOME.test(unquotedPart(source)))) return undefined;

  const words = sources.map(toWord);
  const [program] = words;
  return program && !program.globs && !program.text.includes("=") ? words : undefined;
}

function toWord(source: string): Word {
  return { source, text: source.replace(QUOTED, unquote), globs: /[*?[]/.test(unquotedPart(source)) };
}

function unquotedPart(source: string): string {
  return source.replace(QUOTED, "_");
}

function unquote(quoted: string): string {
  if (quoted.startsWith("\\")) return quoted.slice(1);
  if (quoted.startsWith("'")) return quoted.slice(1, -1);

  return quoted.slice(1, -1).replace(/\\([$`"\\])/g, "$1");
}
