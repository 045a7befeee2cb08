// What a process takes on when it hosts.
import { setMaxListeners } from "node:events";
import { RUN_KINDS } from "../../events/run.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import type { Log } from "../../infra/log/port.ts";
import { openDoor } from "../cluster/door.ts";
import { Relay } from "../cluster/relay.ts";
import { serveResults } from "../cluster/results.ts";
import { work } from "../cluster/worker.ts";
import type { Decoder } from "../kernel/codec.ts";
import type { Kernel } from "../kernel/kernel.ts";
import { forwarder } from "../kernel/unclaimed.ts";
import { folderPresence } from "./adapters.ts";
import type { Base } from "./base.ts";

/** Commands for a run that exists need no slot, and must not wait behind starts. */
const ANSWERS_AT_ONCE = 64;
/** Only other actors start these. */
const UNQUEUED_KINDS = [
  "provider",
  "budget",
  "breaker",
  "schedule",
  "debate",
  "diagnosis",
  "undo",
  "document",
  "memory",
];

export interface Duties {
  /** Takes nothing new, and resolves once what was taken is done or given back. */
  drain(grace: number): Promise<void>;
  close(): Promise<void>;
}

interface Stateful {
  log: Log;
  decoder: Decoder;
  kernel: Kernel;
}

/** Joins a cluster as a host. One that has only tools or the crawler has no log, and takes no commands. */
export async function takeDuties(base: Base, cluster: Cluster, stateful?: Stateful): Promise<Duties> {
  const [draining, overdue] = [new AbortController(), new AbortController()];
  setMaxListeners(0, draining.signal, overdue.signal);

  // A process that has the folder's log and not the bus must not take this host for dead.
  const isLogHere = stateful && !base.project.settings.env.TROUPE_STORE;
  const lock = isLogHere ? folderPresence(base.project.dir, cluster.presence.host) : undefined;

  lock?.announce();
  cluster.presence.announce();

  // The crawler may call nobody, and all that it does can be done again.
  if (base.rank !== "crawler") cluster.onUnclaimed(forwarder(base, overdue.signal));
  if (stateful && base.courier) openDoor(cluster, base.courier);

  if (stateful) {
    const takeResults = (): void => {
      for (const kind of base.share.kinds) serveResults(kind, cluster.bus, (letter) => stateful.kernel.receive(letter));
    };
    takeResults();
    base.reloader.onReload(takeResults);

    const workNewQueues = queueWorker(base, cluster, stateful.kernel, draining.signal);
    await workNewQueues();
    base.reloader.onReload(workNewQueues);
  }

  const relay = stateful && new Relay({ ...base, ...stateful, cluster });

  return {
    async drain(grace) {
      const cancel = base.clock.after(grace, () => overdue.abort());
      draining.abort();
      await cluster.drain(grace);
      cancel();
    },
    async close() {
      await relay?.close();
      lock?.close();
    },
  };
}

/** Gives a function that takes up each queue of this host's share that it is not yet working. */
function queueWorker(base: Base, cluster: Cluster, kernel: Kernel, draining: AbortSignal): () => Promise<void> {
  const parts = { ...base, cluster, draining };
  const worked = new Set(UNQUEUED_KINDS);

  return async () => {
    const kinds = [...base.share.kinds];

    for (const kind of kinds.filter((name) => !worked.has(name))) {
      worked.add(kind);
      kernel.onRoom(await work(kind, () => kernel.room, parts));
    }

    if (worked.has("run") || !kinds.some((kind) => RUN_KINDS.includes(kind))) return;
    worked.add("run");
    await work("run", () => ANSWERS_AT_ONCE, parts);
  };
}
