// `.troupe/` is a small tmpfs that only this trial can see. It is filled to the brim, and freed again.
import { execFileSync, spawnSync } from "node:child_process";
import { readlinkSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { agent } from "../jobs.ts";
import type { Trial } from "../trial.ts";

const MEBIBYTE = 2 ** 20;
const TMPFS = 0x01021994;
const NAMES_THE_DISK = /disk is full|free space/;

/** Runs this program again in a mount namespace of its own, and exits as that does, unless it is in one. */
export function enterOwnMounts(): void {
  const { OUTER_MOUNTS } = process.env;
  const mounts = readlinkSync("/proc/self/ns/mnt");
  if (OUTER_MOUNTS && OUTER_MOUNTS !== mounts) return;

  const rights = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const again = [process.execPath, ...process.execArgv, "node_modules/.bin/jiti", ...process.argv.slice(1)];
  const env = { ...process.env, OUTER_MOUNTS: mounts };

  const { status, error } = spawnSync("unshare", ["--mount", ...rights, ...again], { env, stdio: "inherit" });
  if (error) throw error;
  process.exit(status ?? 1);
}

export const fullDisk: Trial = async (stage, load, count) => {
  const { random, seats, faults } = stage;
  const [folder, ballast] = [stage.data(), stage.data("ballast")];
  const figures = { "times that the disk was full": count, "kills while it was": 0, "starts that were refused": 0 };

  await stage.embed(2);
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${48 + count}m,mode=700`, "tmpfs", folder]);
  stage.onFinished(() => void execFileSync("umount", ["--lazy", folder]));
  if (statfsSync(folder).type !== TMPFS) throw new Error(`${folder} is not the trial's own disk.`);

  await stage.fill();
  load.start(12);

  for (const _ of stage.rounds(count, "fill")) {
    fill(folder, ballast, random.pick([0, random.below(MEBIBYTE / 4)]));
    await sleep(500 + random.below(2000));

    if (random.chance(0.4)) {
      const seat = random.pick(seats);
      await seat.empty("SIGKILL");
      figures["kills while it was"]++;

      const subject = seat.launch();
      if (!(await subject.ready)) {
        figures["starts that were refused"]++;
        if (!NAMES_THE_DISK.test(subject.lastWords)) faults.push(`A start failed with: ${subject.lastWords}`);
      }
    }

    rmSync(ballast);
    await stage.fill();
    await load.probe(agent, "once there was room again");
  }

  const errors = [...load.customer.errors].filter(([message]) => !/died/.test(message));
  const refusals = errors.reduce((sum, [, times]) => sum + times, 0);

  for (const [message] of errors) if (!NAMES_THE_DISK.test(message)) faults.push(`A request failed with: ${message}`);
  if (refusals === 0) faults.push("The full disk never refused anything.");
  return { ...figures, "requests that were refused, and sent again": refusals };
};

function fill(folder: string, ballast: string, spare: number): void {
  const { bavail, bsize } = statfsSync(folder);

  try {
    writeFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - spare)));
  } catch (error) {
    // Troupe is writing too.
    if (Object(error).code !== "ENOSPC") throw error;
  }
}
