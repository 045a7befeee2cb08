import { readFileSync } from "node:fs";

/** A zombie is dead: in a container, an orphan may never be reaped. */
export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
