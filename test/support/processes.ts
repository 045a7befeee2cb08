import { readFileSync } from "node:fs";

/**
 * A zombie is dead: in a container, an orphan may never be reaped. It must be down to its last thread, though,
 * since any other still holds its pipes and locks.
 */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    if (process.platform !== "linux") return true;

    const status = readFileSync(`/proc/${pid}/status`, "utf8");
    return !(/^State:\s+Z/m.test(status) && /^Threads:\s+1$/m.test(status));
  } catch {
    return false;
  }
}
