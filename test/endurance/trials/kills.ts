// SIGKILL at random moments. Each seat's process is killed and replaced by itself, so deaths overlap.
import { setTimeout as sleep } from "node:timers/promises";
import type { Figures, Seat, Stage } from "../stage.ts";
import type { Subject } from "../subject.ts";
import type { Trial } from "../trial.ts";

const SHARE_IN_START = 0.15;
const SHARE_IN_RECOVERY = 0.1;
/** For so long after it is ready, a process is still taking up what the dead have left. */
const RECOVERY = 150;

export const embeddedKills: Trial = async (stage, load, count) => {
  await stage.embed(2);
  load.start(16);
  return killAtRandom(stage, count, (start) => stage.random.below(4 * start));
};

/** A host takes over only from one that it has missed for five seconds, so some must live longer than that. */
export const clusterKills: Trial = async (stage, load, count) => {
  const { random } = stage;

  await stage.cluster();
  await stage.fill();
  void load.drip(150, 200);
  return killAtRandom(stage, count, (start) => (random.chance(0.15) ? 6000 : 0) + random.below(3 * start));
};

/** Lives are measured by how long a start takes. On a slow machine, calls would else be given up after ten deaths. */
async function killAtRandom(stage: Stage, count: number, lifetime: (start: number) => number): Promise<Figures> {
  const victims: { subject: Subject; age: number | undefined }[] = [];
  const kills = stage.rounds(count, "kill");
  let startTakes = 500;

  async function haunt(seat: Seat): Promise<void> {
    for (const _ of kills) {
      await seat.empty("SIGKILL");
      const [launchedAt, subject] = [performance.now(), seat.launch()];
      let readyAt: number | undefined;

      void subject.ready.then((isReady) => {
        if (!isReady) return;
        readyAt = performance.now();
        startTakes = readyAt - launchedAt;
      });

      const life = stage.random.chance(SHARE_IN_RECOVERY) ? stage.random.below(RECOVERY) : lifetime(startTakes);

      // The first half of a start only loads code.
      if (stage.random.chance(SHARE_IN_START)) await sleep(startTakes * (0.5 + stage.random.next() / 2));
      else await seat.fill().then(() => sleep(life));

      if (subject.state === "ended") throw new Error(`A process ended by itself:\n${subject.lastWords}`);
      victims.push({ subject, age: readyAt && performance.now() - readyAt });
      await subject.stop("SIGKILL");
    }
  }
  await Promise.all(stage.seats.map(haunt));

  const hadWork = ({ diedInCall, host }: Subject): boolean => diedInCall || stage.deposed.has(host ?? "");
  const withWork = victims.filter(({ subject }) => hadWork(subject)).length;
  if (withWork === 0) stage.faults.push("No kill met any work. Try more of them.");

  return {
    kills: victims.length,
    "  during start-up": victims.filter(({ age }) => age === undefined).length,
    [`  in recovery, within ${RECOVERY} ms of being ready`]: victims.filter(({ age = RECOVERY }) => age < RECOVERY)
      .length,
    "  with work in flight": withWork,
    "  with a tool running in that process": victims.filter(({ subject }) => subject.diedInCall).length,
  };
}
