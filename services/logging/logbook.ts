import { z } from "zod";

const MOST_LINES = 5000;
const LONGEST_LINE = 8000;

export const LogLine = z.looseObject({ time: z.string(), level: z.string(), msg: z.string() });
export type LogLine = z.infer<typeof LogLine>;

/** The latest lines of this process's log that concern a run, as they were written: redacted. */
export class Logbook {
  #lines: (LogLine & { run: unknown })[] = [];

  write(json: string): void {
    if (!json.includes('"run":')) return;

    const { time, level, msg, run, ...rest } = JSON.parse(json);
    this.#lines.push({ time, level, msg, run, ...(json.length <= LONGEST_LINE && rest) });
    if (this.#lines.length >= 2 * MOST_LINES) this.#lines = this.#lines.slice(-MOST_LINES);
  }

  of(run: string): LogLine[] {
    return this.#lines.filter((line) => line.run === run);
  }
}
