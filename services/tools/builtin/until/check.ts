import { join } from "node:path";
import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import type { UntilRequest } from "../../../../commands/until.ts";
import { RoundCheck } from "../../../../events/round.ts";
import { Folder } from "../folder/folder.ts";
import { confine, type Setting, unconfined } from "../sandbox/confine.ts";
import { requireStanding } from "../sandbox/standing.ts";
import { hintOn, listOf, reportOn, succeeded } from "../shell/report.ts";
import { runCommand } from "../shell/run-command.ts";
import { hashOf } from "../writing/journal.ts";
import type { Claim } from "./claim.ts";
import { commitOnce, messageFor } from "./commit.ts";
import { type Differences, differencesFrom } from "./differences.ts";
import type { Conditions, Loop } from "./loop.ts";
import { restore } from "./restore.ts";
import { readSnapshot, type Snapshot } from "./snapshot.ts";
import { readWorktree } from "./worktree.ts";

const MOST_RESTORED = 100;
const WAY_OUT = "Only the user can widen it, with the sandbox setting.";
const NOT_FOUND = [126, 127];

type Request = Extract<UntilRequest, { action: "check" }>;

/** What earlier attempts at a check have found, which the folder may no longer show. */
const Progress = z.object({ restored: z.array(z.string()), verdict: RoundCheck.optional() });

export async function check(loop: Loop, request: Request, conditions: Conditions): Promise<RoundCheck> {
  const { worktree, dir } = await placeOf(loop, conditions);

  const earlier = await loop.read(recordOf(conditions), Progress);
  const verdict = earlier?.verdict ?? (await judge(loop, request, { ...conditions, dir }, earlier?.restored ?? []));
  if (!worktree) return verdict;

  const commit = await commitOnce(loop.project, worktree, {
    key: conditions.key,
    message: messageFor(request.round, verdict.passed ? "passed" : "failed", request.summary),
    isRepeat: earlier?.verdict !== undefined,
    env: conditions.env,
  });
  return commit === undefined ? verdict : { ...verdict, commit };
}

/** For a loop that ends without a check. What it had done of its round goes on its branch too. */
export async function putBack(loop: Loop, round: number, conditions: Conditions): Promise<null> {
  const { worktree, dir } = await placeOf(loop, conditions);
  const { root } = await Folder.open(dir);

  await restore(root, await differencesFrom(await snapshotOf(loop), root), storeOf(loop, round));
  if (worktree) await commitUnfinished(loop, worktree, round, conditions);
  return null;
}

/** The loop is ending for another reason, so a failure here only leaves the files uncommitted. */
async function commitUnfinished(loop: Loop, worktree: Claim, round: number, conditions: Conditions): Promise<void> {
  const isRepeat = (await loop.read(recordOf(conditions), Progress)) !== undefined;
  await loop.write(recordOf(conditions), { restored: [] });

  await commitOnce(loop.project, worktree, {
    key: conditions.key,
    message: messageFor(round, "unfinished"),
    isRepeat,
    env: conditions.env,
  }).catch(() => {});
}

/** Whatever the context says, a worktree's snapshot must never be restored over the user's own files. */
async function placeOf(loop: Loop, { dir }: Conditions): Promise<{ worktree?: Claim; dir: string }> {
  const worktree = await readWorktree(loop);
  return { worktree, dir: worktree ? join(loop.project, worktree.dir) : dir };
}

function storeOf(loop: Loop, round: number): string {
  return join(loop.folder, "displaced", `round-${round}`);
}

/** Runs the command on the protected files as they were, and records the verdict. */
async function judge(loop: Loop, request: Request, conditions: Conditions, earlier: string[]): Promise<RoundCheck> {
  const { command, timeout, round } = request;
  const { root } = await Folder.open(conditions.dir);
  const store = storeOf(loop, round);
  const snapshot = await snapshotOf(loop);

  const byAgent = await differencesFrom(snapshot, root);
  const restored = listed(earlier, changedPaths(byAgent), byAgent.added);
  if (restored.length > 0) await loop.write(recordOf(conditions), { restored });
  await restore(root, byAgent, store);

  const setting = await settingFor(root, snapshot, conditions);
  const result = await runCommand(command, { ...setting, timeout, signal: conditions.signal });

  // What the command added goes now, or the next round would blame the agent for it.
  const byCommand = await differencesFrom(snapshot, root);
  await restore(root, byCommand, store);
  if (result.ending.by === "cancel") throw new Problem("cancelled", reportOn(result, timeout));

  const spoiled = changedPaths(byCommand);
  const verdict: RoundCheck = {
    passed: succeeded(result) && spoiled.length === 0,
    output: noteOn(spoiled) + reportOn(result, timeout) + hintOn(result, WAY_OUT),
    restored: listed(spoiled, restored),
    ...(result.ending.by === "exit" && NOT_FOUND.includes(result.ending.status) && { isNotFound: true }),
  };

  await loop.write(recordOf(conditions), { restored, verdict });
  return verdict;
}

async function settingFor(root: string, { protect }: Snapshot, { workplace, dir }: Conditions): Promise<Setting> {
  const standing = await requireStanding(workplace, root);
  if (standing.is !== "on") return unconfined(workplace, dir);

  return confine(workplace, root, { network: false, isLifted: false, protect });
}

function recordOf({ key }: Conditions): string {
  return `check-${hashOf(key)}`;
}

function changedPaths({ changed }: Differences): string[] {
  return changed.map(({ path }) => path);
}

function listed(...lists: string[][]): string[] {
  return [...new Set(lists.flat())].slice(0, MOST_RESTORED).sort();
}

function noteOn(spoiled: string[]): string {
  if (spoiled.length === 0) return "";

  const names = listOf(spoiled);
  return `The round has not passed: protected files changed while the command ran, and were put back (${names}).\n`;
}

async function snapshotOf(loop: Loop): Promise<Snapshot> {
  const snapshot = await readSnapshot(loop);
  if (snapshot) return snapshot;

  throw new Problem(
    "not_found",
    `The snapshot of this loop's protected files is gone from ${loop.folder}, so no round can be checked. Start a new run.`,
  );
}
