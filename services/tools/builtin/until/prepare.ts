import { join } from "node:path";
import type { UntilRequest } from "../../../../commands/until.ts";
import type { Preparation } from "../../../../events/round.ts";
import { Folder } from "../folder/folder.ts";
import { requireStanding } from "../sandbox/standing.ts";
import type { Conditions, Loop } from "./loop.ts";
import { takeSnapshotOnce } from "./snapshot.ts";
import { makeWorktreeOnce } from "./worktree.ts";

const UNPROTECTED = "No file matches until.protect, so the agent may change any. List its tests there, or give [].";

type Request = Extract<UntilRequest, { action: "prepare" }>;

export async function prepare(loop: Loop, request: Request, conditions: Conditions): Promise<Preparation> {
  const worktree = request.worktree ? await makeWorktreeOnce(loop, conditions) : undefined;
  const dir = worktree ? join(loop.project, worktree.dir) : conditions.dir;

  const standing = await requireStanding(conditions.workplace, (await Folder.open(dir)).root);
  const { protect, files } = await takeSnapshotOnce(loop, dir, request.protect);

  const warnings = [
    ...(standing.is === "missing" ? [withoutSandbox(standing.why)] : []),
    ...(protect.length > 0 && files.length === 0 ? [UNPROTECTED] : []),
  ];

  return {
    ...(worktree && { worktree: { dir: worktree.dir, branch: worktree.branch } }),
    ...(warnings.length > 0 && { warning: warnings.join(" ") }),
  };
}

function withoutSandbox(why: string): string {
  return `There is no sandbox, as ${why}. So until runs the agent's code with all your rights. See "troupe doctor".`;
}
