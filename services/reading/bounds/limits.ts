import { Problem } from "../../../commands/problem.ts";

export const MEGABYTE = 1024 * 1024;

export const MOST_BYTES = 50 * MEGABYTE;
export const MOST_CHARACTERS = 8_000_000;
/** Opening and closing. Each becomes an object, so they count for more than bytes. */
export const MOST_TAGS = 500_000;
/** Of files, and again of pages, that are held in memory at once. */
export const MOST_BYTES_IN_FLIGHT = 128 * MEGABYTE;

export const SPLIT_IT = "Split it into smaller files.";
export const TOO_LARGE = `Too large: it is over the limit of ${shownSize(MOST_BYTES)}. ${SPLIT_IT}`;
export const TOO_MANY_TAGS = `Too large: it is over the limit of ${MOST_TAGS / 1000},000 tags. ${SPLIT_IT}`;

export function checkLength(characters: number): void {
  if (characters <= MOST_CHARACTERS) return;
  throw new Problem("invalid", `Too long: its text is over the limit of 8 million characters. ${SPLIT_IT}`);
}

export function shownSize(bytes: number): string {
  return bytes % MEGABYTE === 0 ? `${bytes / MEGABYTE} MiB` : `${bytes.toLocaleString("en")} bytes`;
}
