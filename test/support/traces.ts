// Looks for a text wherever Troupe stores anything.
import { spawnSync } from "node:child_process";

/**
 * The files below a folder that hold the text in any byte. Another process reads them: one that closes a file loses
 * its locks on it, and SQLite's with them.
 */
export function filesHolding(dir: string, text: string) {
  const { stdout, status, stderr } = spawnSync("grep", ["-rlaiF", "--", text, "."], { cwd: dir, encoding: "utf8" });
  if (status !== 0 && status !== 1) throw new Error(`grep failed: ${stderr}`);

  return stdout
    .split("\n")
    .filter(Boolean)
    .map((path) => path.slice(2));
}
