// A fork is a copy of a tree's beginning, and then one commit for each actor that has to go on.

import type { Sent } from "../../commands/command.ts";
import { ForkRequest } from "../../commands/fork.ts";
import type { Receipt } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { parsed } from "../../commands/validation.ts";
import { escapeName, idOf, pathOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import type { Fork } from "../../events/fork.ts";
import { canonical } from "../../events/json.ts";
import { Erased, isErased, isTombstone } from "../../infra/log/port.ts";
import type { CastingParts } from "../dispatch/casting.ts";
import { appendAll, dormant, taken } from "../history/copy.ts";
import { checkIsRoot, readHistory } from "../history/history.ts";
import { digest } from "../kernel/codec.ts";
import type { Ports } from "../kernel/host.ts";
import { courseOf } from "./course.ts";
import { originalOf, stockFrom } from "./originals.ts";
import { Parting } from "./parting.ts";
import { recastFor } from "./recasting.ts";

/** Leaves room for the suffix within an id's limit. */
const LONGEST_STEM = 170;

export type ForkParts = CastingParts & Pick<Ports, "log" | "decoder" | "actors" | "clock" | "scrub" | "newId">;

/** Nothing is written unless all that is asked can be done. Asking again finishes a fork that was cut off. */
export async function forkOf(
  original: string,
  { type, id, data }: Sent,
  from: string,
  parts: ForkParts,
): Promise<Receipt> {
  checkIsRoot(original, "Fork");
  const asked = parsed(ForkRequest, data, type);

  const history = await readHistory(original, parts);
  if (history.commits[0]?.kind === "undo") throw new Problem("refused", "An undo cannot be forked.");

  const { at, cut, change, notes } = await courseOf(asked, history, parts);
  const print = digest(canonical([original, asked, asked.id ?? id ?? parts.newId()]), 16);
  const root = await rootFor(original, asked.id, print, parts);

  const recast = await recastFor(asked, change, history, parts);
  const fork: Fork = { of: original, at, madeAt: parts.clock.now(), calls: asked.calls, recast };
  const copies = cut.kept.map((commit) => copyOf(commit, { original, root, fork, print }));

  const parting = new Parting(
    copies,
    { root, fork, from, stock: await stockFrom(original, (each) => originalOf(each, parts)) },
    parts,
  );
  parting.follow(cut, asked, change !== undefined);

  const partings = await parting.commits((stream) => `${print}${digest(pathOf(stream), 6)}`);
  const receipt = await appendAll(copies, partings, parts.log).finally(() => unlessErased(original, root, parts));
  return { ...receipt, id, answer: { id: idOf(root), at, notes } };
}

/** An erasure that ended while this was being written could not have found it. */
async function unlessErased(original: string, root: string, parts: ForkParts): Promise<void> {
  const { log, clock, newId } = parts;
  if (!(await isErased(log, original))) return;

  const [first] = await log.read(root, 0);
  const isOurs = first?.origin?.fork?.of === original;
  if (isOurs) await log.erase([{ id: newId(), stream: root, kind: first.kind, at: clock.now() }]);

  throw new Problem("not_found", `Run "${idOf(original)}" was forgotten.`);
}

/** The first commit bears the request's print, by which the same request knows its fork. */
function copyOf(commit: Logged, to: { original: string; root: string; fork: Fork; print: string }): Logged {
  const { original, root, fork, print } = to;
  const id = commit.stream === original && commit.origin ? `${print}${digest("", 6)}-copy` : commit.id;

  return {
    ...dormant(commit, root),
    id,
    origin: commit.origin && { ...commit.origin, fork },
    copyOf: commit.copyOf ?? original,
  };
}

async function rootFor(
  original: string,
  chosen: string | undefined,
  print: string,
  { log }: ForkParts,
): Promise<string> {
  const stem = idOf(original).slice(0, LONGEST_STEM).toWellFormed();

  for (let count = 1; ; count++) {
    const root = escapeName(chosen ?? (count === 1 ? `${stem}-fork` : `${stem}-fork-${count}`));
    const [first] = await log.read(root, 0);

    if (!first || first.id.startsWith(print)) return root;
    if (chosen !== undefined) throw isTombstone(first) ? new Erased(root) : taken(root);
  }
}
