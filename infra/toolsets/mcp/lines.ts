const NEWLINE = 10;
export const EDGE = 4096;

/** Of a line that is too long, only the two ends are kept. */
export type Line = { text: string } | { head: string; tail: string };

/** Splits bytes into lines, and holds no more than one line's limit. */
export class Lines {
  readonly #limit: number;
  #pieces: Buffer[] = [];
  #length = 0;
  #head: string | undefined;

  constructor(limit: number) {
    this.#limit = limit;
  }

  *add(chunk: Buffer): Generator<Line> {
    let start = 0;

    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#keep(chunk.subarray(start, end));
      yield this.#take();
      start = end + 1;
    }

    this.#keep(chunk.subarray(start));
  }

  #keep(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#length += piece.length;
    if (this.#length <= this.#limit) return;

    const kept = Buffer.concat(this.#pieces);
    this.#head ??= kept.toString("utf8", 0, EDGE);
    this.#pieces = [kept.subarray(-EDGE)];
  }

  #take(): Line {
    const text = Buffer.concat(this.#pieces).toString();
    const line = this.#head === undefined ? { text } : { head: this.#head, tail: text };

    this.#pieces = [];
    this.#length = 0;
    this.#head = undefined;
    return line;
  }
}
