import type { BigIntStats } from "node:fs";

/** A file system's clock moves in steps: of some milliseconds, or on an old one, of two seconds. */
const FINE_STEP_MS = 20;
const COARSE_STEP_MS = 2000;

/** A program can put back the time of modification, but not the time of change. */
export function stampOf({ size, mtimeNs, ctimeNs, ino }: BigIntStats): string {
  return [size, mtimeNs, ctimeNs, ino].map((number) => number.toString(36)).join("-");
}

/** For how many more milliseconds another edit could leave the same stamp. */
export function unsettledFor({ ctimeNs, ctimeMs }: BigIntStats): number {
  const step = ctimeNs % 10_000_000n === 0n ? COARSE_STEP_MS : FINE_STEP_MS;
  return Math.max(0, Math.min(step, Number(ctimeMs) + step - Date.now()));
}
