import { spawn } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { ignoring } from "../folder/failures.ts";

const GRACE_MS = 2000;
/** Only a process stuck inside the kernel outlasts SIGKILL, and waiting longer would not free it. */
const AFTER_KILL_MS = 10_000;
const POLL_MS = 20;

/** Asks the group to end, then makes it, and resolves once it has gone. */
export async function endGroup(group: number): Promise<void> {
  if (!send("SIGTERM", group) || (await goneWithin(GRACE_MS, group))) return;

  send("SIGKILL", group);
  await goneWithin(AFTER_KILL_MS, group);
}

/**
 * Kills the group if this process ends before the returned function is called. An exit handler would miss
 * death by a signal, so a watcher waits for a pipe from this process to close.
 */
export function tieToThisProcess(group: number): () => void {
  const watcher = spawn("/bin/sh", ["-c", `read -r _; kill -s KILL -- -${group}`], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    env: {},
  });
  // A command must not run unwatched.
  watcher.on("error", () => send("SIGKILL", group));

  return () => watcher.kill("SIGKILL");
}

/** False if the group has no process left that this user may signal. */
function send(signal: NodeJS.Signals | 0, group: number): boolean {
  try {
    return process.kill(-group, signal);
  } catch (error) {
    return ignoring("ESRCH", "EPERM")(error) ?? false;
  }
}

async function goneWithin(milliseconds: number, group: number): Promise<boolean> {
  const deadline = performance.now() + milliseconds;

  while (send(0, group) && !(await onlyZombiesIn(group))) {
    if (performance.now() > deadline) return false;
    await sleep(POLL_MS);
  }

  return true;
}

/** In a container whose first process reaps no orphans, the dead stay in their group for ever. */
async function onlyZombiesIn(group: number): Promise<boolean> {
  if (process.platform !== "linux") return false;

  const entries = (await readdir("/proc").catch(ignoring("ENOENT", "EACCES"))) ?? [];
  let zombies = 0;

  for (const id of entries.filter((entry) => /^\d+$/.test(entry))) {
    const stat = await readFile(`/proc/${id}/stat`, "utf8").catch(() => "");
    const [state, _parent, itsGroup] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");

    if (Number(itsGroup) !== group) continue;
    if (state !== "Z") return false;
    zombies++;
  }

  return zombies > 0;
}
