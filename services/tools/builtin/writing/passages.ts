// A model writes LF whatever a file holds, so here CRLF and LF are the same line break.

/** The text before, between and after the occurrences of a passage, with its own line endings. */
export function splitAround(text: string, passage: string): string[] {
  const plainPassage = withLf(passage);
  let at = 0;

  const take = (plainLength: number): string => {
    const from = at;
    for (let left = plainLength; left > 0; left--) at += text[at] === "\r" && text[at + 1] === "\n" ? 2 : 1;
    return text.slice(from, at);
  };

  return withLf(text)
    .split(plainPassage)
    .map((plainPiece) => {
      const piece = take(plainPiece.length);
      take(plainPassage.length);
      return piece;
    });
}

/** Overlapping occurrences count: "aa" is ambiguous in "aaa". */
export function isAmbiguous(text: string, passage: string): boolean {
  const [plainText, plainPassage] = [withLf(text), withLf(passage)];
  return plainText.indexOf(plainPassage) !== plainText.lastIndexOf(plainPassage);
}

/** The passage with the line ending that most lines of the text have. */
export function withLineEndingsOf(text: string, passage: string): string {
  const crlf = text.length - withLf(text).length;
  const lf = text.length - text.replaceAll("\n", "").length - crlf;

  return crlf > lf ? withLf(passage).replaceAll("\n", "\r\n") : passage;
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
