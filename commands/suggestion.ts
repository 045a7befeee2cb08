const MOST_LISTED = 20;

/** What other tools call things. */
const SYNONYMS = new Map(
  Object.entries({ depends_on: "needs", after: "needs", retries: "retry", when: "if", args: "with" }),
);

/** The end of a message about an unknown name: the nearest known one, or else the choices. */
export function suggest(name: string, known: Iterable<string>): string {
  const choices = [...known];
  return didYouMean(name, choices) ?? listed(choices);
}

/** The end of a message about an unknown name, if a known one is near enough to have been meant. */
export function didYouMean(given: string, known: Iterable<string>): string | undefined {
  const name = SYNONYMS.get(given) ?? given;
  const tolerance = name.length > 4 ? 2 : 1;

  const [nearest] = [...known]
    .filter((choice) => Math.abs(choice.length - name.length) <= tolerance)
    .map((choice) => ({ choice, edits: editsBetween(name.toLowerCase(), choice.toLowerCase()) }))
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits);

  return nearest && ` Did you mean "${nearest.choice}"?`;
}

function listed(choices: string[]): string {
  return choices.length > 0 && choices.length <= MOST_LISTED ? ` Choose from: ${choices.join(", ")}.` : "";
}

/** Two letters that have changed places count as one edit. */
function editsBetween(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  let twoAbove = above;

  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (above[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      const isSwap = i > 0 && j > 0 && a[i] === b[j - 1] && a[i - 1] === b[j];
      const swap = isSwap ? (twoAbove[j - 1] ?? 0) + 1 : replace;

      row.push(Math.min(replace, swap, (above[j + 1] ?? 0) + 1, (row[j] ?? 0) + 1));
    }
    [twoAbove, above] = [above, row];
  }

  return above[b.length] ?? 0;
}
