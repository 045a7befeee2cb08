import { z } from "zod";

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const PIECE = /(\d+(?:\.\d+)?) ?(ms|s|m|h|d) ?/g;
const WHOLE = new RegExp(`^(?:${PIECE.source}){1,5}$`);
const LONGEST = 36_500 * 86_400_000;
const HINT = "must be a time with its unit, such as 30s, 10m, 8h or 1h30m";

/** Text such as "1h30m", read as milliseconds. A bare number is refused, since its unit would be a guess. */
export const Duration = z
  .string(HINT)
  .regex(WHOLE, HINT)
  .transform((text) =>
    [...text.matchAll(PIECE)].reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNITS[unit] ?? 0), 0),
  )
  .refine((milliseconds) => milliseconds <= LONGEST, "must be at most 36500d");

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${Math.round(milliseconds)}ms`;
  if (milliseconds < 60_000) return `${Number((milliseconds / 1000).toFixed(1))}s`;

  const seconds = Math.round(milliseconds / 1000);
  const pieces = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(pieces)
    .map(([unit, count]) => (count > 0 ? `${count}${unit}` : ""))
    .join("");
}
