import { characterBoundary } from "../../../text/boundary.ts";

const HEAD = 10_000;
/** Larger, since that is where a failing command usually says why. */
const TAIL = 20_000;

/** The start and the end of a command's output, in constant memory. */
export class Output {
  #head = "";
  #tail = "";
  #length = 0;

  add(text: string): void {
    const forHead = characterBoundary(text, HEAD - this.#length);
    const tail = this.#tail + text.slice(forHead);

    this.#head += text.slice(0, forHead);
    this.#tail = tail.slice(characterBoundary(tail, tail.length - TAIL));
    this.#length += text.length;
  }

  text(): string {
    const cut = this.#length - this.#head.length - this.#tail.length;
    if (cut === 0) return this.#head + this.#tail;

    const note = `[Cut ${cut} characters here. To see them, send the output to a file and read that.]`;
    return `${this.#head}\n${note}\n${this.#tail}`;
  }
}
