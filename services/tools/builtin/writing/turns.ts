/** Shared by the whole process, because its files are. */
const lastInLine = new Map<string, Promise<unknown>>();

/** Does the work once all earlier work on that file has ended, so that parallel edits build on each other. */
export async function inTurn<T>(file: string, work: () => Promise<T>): Promise<T> {
  // Where case is ignored, two spellings are one file. Elsewhere, sharing a line does no harm.
  const line = file.toLowerCase();
  const turn = (lastInLine.get(line) ?? Promise.resolve()).then(work, work);
  lastInLine.set(line, turn);

  try {
    return await turn;
  } finally {
    if (lastInLine.get(line) === turn) lastInLine.delete(line);
  }
}
