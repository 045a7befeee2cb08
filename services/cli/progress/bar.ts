import { painterFor } from "../terminal/colour.ts";

const FRAME = 80;
const LENGTH = 30;

/** A count that grows, on one line of standard error. Nothing is drawn where that is not a terminal. */
export interface Bar {
  show(done: number, total: number): void;
  /** Takes it off the screen, until the next `show`. */
  erase(): void;
}

export function openBar(unit: string): Bar {
  const stream = process.stderr;
  if (!stream.isTTY || process.env.TERM === "dumb") return { show() {}, erase() {} };

  const paint = painterFor(stream);
  let drawnAt: number | undefined;

  return {
    show(done, total) {
      if (drawnAt !== undefined && performance.now() - drawnAt < FRAME) return;
      drawnAt = performance.now();

      const filled = total > 0 ? Math.floor((LENGTH * done) / total) : 0;
      const bar = paint("cyan", "█".repeat(filled)) + paint("dim", "░".repeat(LENGTH - filled));
      stream.write(`\r\x1b[K\x1b[?7l${bar} ${done} of ${total} ${unit}\x1b[?7h`);
    },

    erase() {
      if (drawnAt !== undefined) stream.write("\r\x1b[K");
      drawnAt = undefined;
    },
  };
}
