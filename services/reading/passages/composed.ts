/** More accents on one letter than any writing has. Sorting such a pile is quadratic, and cannot be interrupted. */
const PILE = /(\p{M}{32,1000})/u;

/** The text with each accented letter as one character, however it was typed. */
export function composed(text: string): string {
  return text
    .split(PILE)
    .map((part, index) => (index % 2 === 0 ? part.normalize() : part))
    .join("");
}
