// Ways to damage a SQLite file in place, as a bad disk or a careless copy would.
import { closeSync, openSync, readFileSync, statSync, truncateSync, writeSync } from "node:fs";

const PAGE = 8192;

/** `where` is from 0 to 1. Closing the file drops this process's locks on it, so it should hold none that matter. */
export type Damage = (file: string, where: number) => void;

export const DAMAGES = {
  header: (file) => overwrite(file, 0, Buffer.alloc(100, "?")),

  middle(file, where) {
    const pages = Math.floor(statSync(file).size / PAGE);
    overwrite(file, PAGE * (1 + Math.floor(where * (pages - 1))), Buffer.alloc(PAGE, "?"));
  },

  /** No page but the first is left, so it is met by whatever is read. */
  "all pages": (file) => overwrite(file, PAGE, Buffer.alloc(Math.max(0, statSync(file).size - PAGE), "?")),
  "cut short": (file, where) => truncateSync(file, Math.floor(statSync(file).size * (0.1 + 0.8 * where))),
  emptied: (file) => truncateSync(file, 0),
} satisfies Record<string, Damage>;

/** Changes text for other text as long, wherever it stands. SQLite sees nothing wrong with that. */
export function alter(file: string, text: string, other: string): void {
  const bytes = readFileSync(file);
  if (!bytes.includes(text)) throw new Error(`${file} does not hold "${text}"`);

  for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text, at + 1)) overwrite(file, at, Buffer.from(other));
}

function overwrite(file: string, at: number, bytes: Buffer): void {
  const descriptor = openSync(file, "r+");
  writeSync(descriptor, bytes, 0, bytes.length, at);
  closeSync(descriptor);
}
