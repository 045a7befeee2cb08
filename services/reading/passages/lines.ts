/** Gives the line, from 1, of each offset in a text. The offsets must not go back. */
export function lineCounter(text: string): (offset: number) => number {
  let line = 1;
  let nextBreak = text.indexOf("\n");

  return (offset) => {
    while (nextBreak >= 0 && nextBreak < offset) {
      line++;
      nextBreak = text.indexOf("\n", nextBreak + 1);
    }

    return line;
  };
}

export function countBreaks(text: string): number {
  return lineCounter(text)(text.length) - 1;
}
