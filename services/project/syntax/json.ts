// YAML's parser reads JSON too, with its trailing commas and the line of each part. Only JSON's comments are foreign to it.
import type { Source } from "../folder/source.ts";

const OPENING = /^\s*(\/[/*]|[[{][\s[{]*("|\/[/*]))/;
/** Text in quotes, and YAML's own comments, are matched only to be passed over. */
const TEXT_OR_COMMENT = /"[^"\n]*"?|'[^'\n]*'|#.*|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g;

/** By its name. Where that does not tell, as on standard input, by how it begins. */
export function isJson({ name, text }: Source): boolean {
  return /\.jsonc?$/i.test(name) || (!/\.(ya?ml|md)$/i.test(name) && OPENING.test(text));
}

/** Each line keeps its number. */
export function withoutJsonComments(source: Source): Source {
  if (!isJson(source)) return source;

  // Escapes are masked first, since a pattern that stepped over millions of them would fill the stack.
  const masked = source.text.replace(/\\[\\"]/g, "__");
  const text = masked.replace(TEXT_OR_COMMENT, (part, offset: number) =>
    part.startsWith("/") ? part.replace(/[^\n]+/g, " ") : source.text.slice(offset, offset + part.length),
  );

  return { ...source, text };
}
