/** The index, moved back if a cut there would halve a character. Providers reject a lone surrogate. */
export function characterBoundary(text: string, index: number): number {
  if (index <= 0) return 0;
  return (text.codePointAt(index - 1) ?? 0) > 0xffff ? index - 1 : index;
}
