import { Problem } from "../../commands/problem.ts";
import type { Commit } from "../../events/commit.ts";
import { sleep } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { HostClock } from "./host-clock.ts";
import type { World } from "./world.ts";

/** The same for every seed, so that views can be used again without being made again. */
export const LOG_ID = "simulated";

/** One host's connection to the real log. `onSent` hears of each append as it leaves. */
export function faultyLog(world: World, clock: HostClock, onSent: (commit: Commit) => void): Log {
  const { log, journal } = world;

  /** The answer is old by the time that it arrives, and sometimes it does not. */
  async function ask<Answer>(question: Promise<Answer>) {
    const answer = await question;
    await sleep(clock, world.latency());
    if (world.fault("failed read")) throw new Error("simulated: no answer");
    return answer;
  }

  /** Once it is sent, a write arrives or is lost whatever becomes of its host, and may arrive very late. */
  function write<Answer>(work: () => Promise<Answer>) {
    return new Promise<Answer>((resolve, reject) => {
      const answer = (give: () => void) => clock.after(world.latency(), give);
      if (world.fault("refused append")) return answer(() => reject(new Problem("unavailable", "simulated: away")));

      const isLost = world.fault("lost append");
      const timesOut = isLost || world.fault("lost acknowledgement");
      if (timesOut) answer(() => reject(new Error("simulated: timed out")));
      if (isLost) return;

      world.later(world.latency(), () =>
        work().then(
          (result) => timesOut || answer(() => resolve(result)),
          (error) => timesOut || answer(() => reject(error)),
        ),
      );
    });
  }

  return {
    id: LOG_ID,
    read: (stream, after) => ask(log.read(stream, after)),
    readAll: (after, options) => ask(log.readAll(after, options)),
    head: () => ask(log.head()),
    blob: (root, hash) => ask(log.blob(root, hash)),
    close: async () => {},

    append(commit, blobs) {
      onSent(commit);

      return write(async () => {
        const appended = await log.append(commit, blobs);
        if (appended.ok) journal.note({ ...commit, position: appended.position });
        else world.count("conflicts");
        return appended;
      });
    },

    erase: (tombstones) =>
      write(async () => {
        const before = await log.head();
        await log.erase(tombstones);
        for (const tombstone of await log.readAll(before)) journal.note(tombstone);
      }),

    watch: (listener) =>
      log.watch((notice) => {
        if (clock.isStopped || world.fault("lost notice")) return;
        clock.after(world.isStormy ? 200 : 0, () => listener(notice));
      }),
  };
}
