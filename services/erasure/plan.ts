// Finds all the roots that hold what a target names. It changes nothing.
import { Problem } from "../../commands/problem.ts";
import { escapeName, idOf, isInRun, rootOf } from "../../events/address.ts";
import { isEnding } from "../../events/run.ts";
import type { Tombstone } from "../../infra/log/port.ts";
import { isTombstone } from "../../infra/log/port.ts";
import { INNER_KINDS } from "../dispatch/catalogue.ts";
import { MARK } from "../migration/marks.ts";
import { ACTORS } from "../projections/actors.ts";
import { RUNS, type RunRow } from "../projections/runs.ts";
import type { Parts } from "./parts.ts";
import type { Target } from "./target.ts";

const READS_AT_ONCE = 32;
const MOST_NAMED = 5;

export type Root = Pick<Tombstone, "stream" | "kind">;

export interface Plan {
  roots: Root[];
  /** Roots that have a tombstone already. They are gone over again, for the sake of this folder. */
  buried: Root[];
  /** Runs of the subject within trees that are not the subject's. Only a whole tree can be erased. */
  strays: string[];
}

/** By a root's stream: the forks that were made from it, and its undos. */
type Offshoots = Map<string, RunRow[]>;

export async function planFor(target: Target, parts: Parts): Promise<Plan> {
  await parts.projector.catchUp();
  const offshoots = await offshootsIn(parts);

  const plan = await ("id" in target
    ? planForId(target.id, offshoots, parts)
    : "subject" in target
      ? planForSubject(target.subject, offshoots, parts)
      : planForAge(target.endedBy, offshoots, parts));

  const subject = "subject" in target ? target.subject : undefined;
  const memories = await memoriesOf([...plan.roots, ...plan.buried], subject, parts);
  return { ...plan, roots: distinct([...plan.roots, ...memories]) };
}

/** What was forked from these roots, or remembered by them, while they were being erased. */
export async function latecomersOf(erased: Root[], parts: Parts): Promise<Root[]> {
  await parts.projector.catchUp();
  const offshoots = await offshootsIn(parts);

  const runs = erased.flatMap(({ stream }) => descendantsOf(stream, offshoots)).map(rootOfRun);
  return distinct([...runs, ...(await memoriesOf([...erased, ...runs], undefined, parts))]);
}

async function planForId(id: string, offshoots: Offshoots, parts: Parts): Promise<Plan> {
  const { isBuried, ...root } = await rootNamed(id, parts);
  const own = await parts.projector.select(RUNS, { where: { root: root.stream, parent: null } });
  const descendants = descendantsOf(root.stream, offshoots);

  checkEnded([...own, ...descendants]);
  const others = descendants.map(rootOfRun);
  return isBuried
    ? { roots: others, buried: [root], strays: [] }
    : { roots: [root, ...others], buried: [], strays: [] };
}

async function planForSubject(subject: string, offshoots: Offshoots, { projector }: Parts): Promise<Plan> {
  const rows = await projector.select(RUNS, { where: { subject }, orderBy: "position" });
  const runs = rows.filter(isRoot).flatMap((run) => familyOf(run, offshoots));
  checkEnded(runs);

  const chosen = new Set(runs.map(({ id }) => id));
  const strays = rows.filter(({ root }) => !chosen.has(root)).map(({ root }) => idOf(root));
  return { roots: runs.map(rootOfRun), buried: [], strays: [...new Set(strays)] };
}

/** A run whose fork or undo is still going stays until that has ended. */
async function planForAge(endedBy: number, offshoots: Offshoots, { projector }: Parts): Promise<Plan> {
  const rows = await projector.select(RUNS, { where: { parent: null, ended_at: { atMost: endedBy } } });
  const families = rows.filter(isRoot).map((run) => familyOf(run, offshoots));

  return {
    roots: families
      .filter((runs) => !runs.some(isGoing))
      .flat()
      .map(rootOfRun),
    buried: [],
    strays: [],
  };
}

async function rootNamed(id: string, { log }: Parts): Promise<Root & { isBuried: boolean }> {
  const [kind = "", ...name] = id.split(":");
  const asActor = name.length > 0 ? [`${kind}:${escapeName(name.join(":"))}`] : [];

  for (const stream of [escapeName(id), ...asActor, id]) {
    const [first] = await log.read(stream, 0);
    if (!first) continue;

    checkErasable(stream, first.kind);
    return { stream, kind: first.kind, isBuried: isTombstone(first) };
  }
  throw new Problem("not_found", `There is no run "${id}". "troupe runs" lists them.`);
}

function checkErasable(stream: string, kind: string): void {
  const id = idOf(stream);
  if (stream !== rootOf(stream)) {
    throw new Problem("refused", `"${id}" is part of "${idOf(rootOf(stream))}". Forget that as a whole.`);
  }

  const isTroupesOwn = !isInRun(stream) && kind !== "memory" && [...INNER_KINDS, MARK].includes(kind);
  if (isTroupesOwn) {
    throw new Problem("refused", `"${id}" is one of Troupe's own actors, which could never be used again. Name a run.`);
  }
}

function checkEnded(runs: RunRow[]): void {
  const going = [...new Set(runs.filter(isGoing).map(({ id }) => `"${idOf(id)}"`))];
  if (going.length === 0) return;

  const named = going.slice(0, MOST_NAMED).join(", ") + (going.length > MOST_NAMED ? ", and more" : "");
  throw new Problem(
    "refused",
    `Nothing was forgotten, because these have not ended: ${named}. Use "troupe cancel" first.`,
  );
}

/** A run in quarantine does nothing, and may have no code left to end it. */
function isGoing({ status }: RunRow): boolean {
  return !isEnding(status) && status !== "quarantined";
}

async function offshootsIn({ projector }: Parts): Promise<Offshoots> {
  const forks = await projector.select(RUNS, { where: { parent: null, fork_at: { atMost: Number.MAX_SAFE_INTEGER } } });
  const undos = await projector.select(RUNS, { where: { agent: "undo", kind: "undo" } });
  const offshoots: Offshoots = new Map();

  for (const run of [...forks, ...undos].filter(isRoot)) {
    const source = run.fork_of ?? escapeName(run.task ?? "");
    offshoots.set(source, [...(offshoots.get(source) ?? []), run]);
  }
  return offshoots;
}

function familyOf(run: RunRow, offshoots: Offshoots): RunRow[] {
  return [run, ...descendantsOf(run.id, offshoots)];
}

/** A fork can be imported under its original's id, so there may be a circle. */
function descendantsOf(stream: string, offshoots: Offshoots): RunRow[] {
  const found = new Set(offshoots.get(stream));

  for (const run of found) for (const next of offshoots.get(run.id) ?? []) found.add(next);
  return [...found];
}

/** It asks the log, since the search index no longer knows the entries that were removed. */
async function memoriesOf(roots: Root[], subject: string | undefined, { projector, log }: Parts): Promise<Root[]> {
  const writers = new Set<unknown>(roots.filter(({ kind }) => kind !== "memory").map(({ stream }) => idOf(stream)));
  if (writers.size === 0 && subject === undefined) return [];

  const entries = await projector.select(ACTORS, { where: { kind: "memory" } });
  const found: Root[] = [];

  for (let next = 0; next < entries.length; next += READS_AT_ONCE) {
    const pages = await Promise.all(entries.slice(next, next + READS_AT_ONCE).map(({ id }) => log.read(id, 0)));

    for (const { stream, kind, origin, events } of pages.flatMap((page) => page.slice(0, 1))) {
      const isSubjects = subject !== undefined && origin?.subject === subject;
      if (isSubjects || writers.has(events[0]?.data.run)) found.push({ stream, kind });
    }
  }
  return found;
}

function isRoot({ id, root }: RunRow): boolean {
  return id === root;
}

function rootOfRun({ id, kind }: RunRow): Root {
  return { stream: id, kind };
}

export function distinct(roots: Root[]): Root[] {
  return [...new Map(roots.map((root) => [root.stream, root])).values()];
}
