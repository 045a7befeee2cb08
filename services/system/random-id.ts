import { randomFillSync } from "node:crypto";

const BYTES = 16;

/** Every commit takes an id, and asking the system for each is slow. */
const pool = Buffer.alloc(BYTES * 256);
let used = pool.length;

/** 128 random bits, in 22 characters. */
export function randomId(): string {
  if (used === pool.length) {
    randomFillSync(pool);
    used = 0;
  }

  used += BYTES;
  return pool.toString("base64url", used - BYTES, used);
}
