// An erasure first notes its roots in the log. Each later stage can be done twice, so any process can finish it.
import { rm } from "node:fs/promises";
import { escapeName, idOf, isInRun } from "../../events/address.ts";
import { isErased } from "../../infra/log/port.ts";
import { changeMark, markOf } from "../migration/marks.ts";
import { replyFolder } from "../models/cache.ts";
import type { ActorRow } from "../projections/actors.ts";
import { RUNS } from "../projections/runs.ts";
import { loopsFolder } from "../tools/builtin/until/loop.ts";
import { journalFolder } from "../tools/builtin/writing/journal.ts";
import { clearBus, clearBusOfSubject } from "./bus.ts";
import type { Parts } from "./parts.ts";
import { distinct, latecomersOf, planFor, type Root } from "./plan.ts";
import { outOfReach } from "./reach.ts";
import { type ForgetOptions, type Forgettable, type Forgotten, readOptions, readTarget } from "./target.ts";

const DAY = 86_400_000;
/** A run outlives its retention by at most this part of it, and by at most a day. */
const SLACK = 1 / 24;

export async function forget(given: Forgettable, options: ForgetOptions, parts: Parts): Promise<Forgotten> {
  const target = readTarget(given, parts.clock.now());
  const { dryRun } = readOptions(options);

  const plan = await planFor(target, parts);
  const notes = await outOfReach(plan, parts);
  if (dryRun) return reportOf(plan.roots, notes);

  // The note of an erasure names no subject, so this cannot be left for whoever finishes it.
  if ("subject" in target && parts.cluster) await clearBusOfSubject(target.subject, parts.cluster);

  const late = await erase([...plan.roots, ...plan.buried], parts);
  return reportOf(distinct([...plan.roots, ...late]), notes);
}

/** Goes on with whatever any process has begun and not finished, and with the memories that are marked as late. */
export async function finish(late: ActorRow[], parts: Parts): Promise<void> {
  const entries: Root[] = [];

  for (const { root, state: run } of late) {
    if (await isErased(parts.log, escapeName(String(run)))) entries.push({ stream: root, kind: "memory" });
  }
  await erase(entries, parts);
}

/** The limit moves in steps, so that the stores are rewritten once for many runs. */
export async function retain(retention: number, parts: Parts): Promise<void> {
  const { clock, projector } = parts;
  const step = Math.max(1, Math.min(DAY, Math.floor(retention * SLACK)));
  const endedBy = Math.floor((clock.now() - retention) / step) * step;

  const where = { parent: null, ended_at: { atMost: endedBy } };
  if ((await projector.select(RUNS, { where, limit: 1 })).length === 0) return;

  await erase((await planFor({ endedBy }, parts)).roots, parts);
}

/** All that this process's own folder may hold of some erased roots. */
export async function clearFolder(roots: string[], { project: { dir, settings }, scourCopies }: Parts): Promise<void> {
  const own = roots.map(idOf).flatMap((run) => [journalFolder(dir, run), loopsFolder(dir, run)]);

  // A reply is kept by its request, and nothing says whose that was.
  for (const folder of settings.isIsolated ? [] : [...own, replyFolder(dir)])
    await rm(folder, { recursive: true, force: true });
  await scourCopies();
}

/** Gives the roots that it came upon on the way. */
async function erase(chosen: Root[], parts: Parts): Promise<Root[]> {
  const { log, clock, newId, cluster } = parts;
  const roots = distinct([...rootsIn(await markOf(log, "erasure")), ...chosen]);
  const late: Root[] = [];
  if (roots.length === 0) return late;

  for (let next = roots; next.length > 0; late.push(...next)) {
    const begun = next;
    await note((unfinished) => distinct([...unfinished, ...begun]), parts);
    await log.erase(begun.map((root) => ({ ...root, id: newId(), at: clock.now() })));
    next = await latecomersOf(begun, parts);
  }

  const streams = new Set([...roots, ...late].map(({ stream }) => stream));
  if (cluster) await clearBus(streams, cluster);
  await clearFolder([...streams], parts);

  await note((unfinished) => unfinished.filter(({ stream }) => !streams.has(stream)), parts);
  return late;
}

function note(change: (unfinished: Root[]) => Root[], { log, clock, newId }: Parts): Promise<void> {
  const stamp = (): { id: string; at: number } => ({ id: newId(), at: clock.now() });

  return changeMark(log, "erasure", stamp, (state) => {
    const roots = change(rootsIn(state));
    return roots.length > 0 ? JSON.stringify(roots) : null;
  });
}

function rootsIn(state: string | undefined): Root[] {
  return JSON.parse(state ?? "[]");
}

function reportOf(roots: Root[], notes: string[]): Forgotten {
  const others = roots.filter(({ kind }) => kind !== "memory").map(({ stream }) => stream);

  return {
    runs: others.filter(isInRun).map(idOf),
    actors: others.filter((stream) => !isInRun(stream)).map(idOf),
    memories: roots.length - others.length,
    outOfReach: notes,
  };
}
