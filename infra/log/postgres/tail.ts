import { type Notice, PAGE } from "../port.ts";
import { noticeOf } from "../rows.ts";
import type { Heading } from "./writer.ts";

/** How often to look for commits whose notification was lost, in milliseconds. */
const POLL = 1000;

interface Source {
  /** The next page of the log. */
  after(position: number): Promise<Heading[]>;
  /** Calls `wake` when another process may have written. Returns a function that stops it. */
  listen(wake: () => void): () => void;
}

/** Tells listeners of each commit once, in the log's order. It uses the server only while it has some. */
export class Tail {
  readonly #source: Source;
  readonly #listeners = new Set<(notice: Notice) => void>();
  #announced: number;
  #isBehind = false;
  #isReading = false;
  #stop: (() => void) | undefined;

  constructor(source: Source, head: number) {
    this.#source = source;
    this.#announced = head;
  }

  watch(listener: (notice: Notice) => void): () => void {
    this.#listeners.add(listener);
    this.#stop ??= this.#start();

    return () => {
      this.#listeners.delete(listener);
      if (this.#listeners.size === 0) this.close();
    };
  }

  /** This process's own commits need no read, unless somebody else's lie before them. */
  wrote(headings: Heading[]): void {
    for (const heading of headings) {
      if (this.#stop && heading.position > this.#announced + 1) this.#wake();
      else this.#announce(heading);
    }
  }

  close(): void {
    this.#listeners.clear();
    this.#stop?.();
    this.#stop = undefined;
  }

  #start(): () => void {
    const poll = setInterval(() => this.#wake(), POLL).unref();
    const stopListening = this.#source.listen(() => this.#wake());

    return () => {
      clearInterval(poll);
      stopListening();
    };
  }

  #wake(): void {
    this.#isBehind = true;
    if (!this.#isReading) void this.#catchUp();
  }

  async #catchUp(): Promise<void> {
    this.#isReading = true;

    try {
      while (this.#isBehind && this.#stop) {
        this.#isBehind = false;
        const page = await this.#source.after(this.#announced).catch(() => undefined);
        // Notices are hints: if they cannot be read now, the next poll brings them.
        if (!page) return;

        this.#isBehind ||= page.length === PAGE.commits;
        for (const heading of page) this.#announce(heading);
      }
    } finally {
      this.#isReading = false;
    }
  }

  #announce(heading: Heading): void {
    if (heading.position <= this.#announced) return;

    this.#announced = heading.position;
    for (const listener of this.#listeners) listener(noticeOf(heading));
  }
}
