import { join } from "node:path";
import type { UntilRequest } from "../../../../commands/until.ts";
import type { Preparation } from "../../../../events/round.ts";
import type { Conditions, Loop } from "./loop.ts";
import { takeSnapshotOnce } from "./snapshot.ts";
import { makeWorktreeOnce } from "./worktree.ts";

const UNPROTECTED = "No file matches until.protect, so the agent may change any. List its tests there, or give [].";

type Request = Extract<UntilRequest, { action: "prepare" }>;

export async function prepare(loop: Loop, request: Request, conditions: Conditions): Promise<Preparation> {
  const worktree = request.worktree ? await makeWorktreeOnce(loop, conditions) : undefined;
  const dir = worktree ? join(loop.project, worktree.dir) : conditions.dir;

  const { protect, files } = await takeSnapshotOnce(loop, dir, request.protect);

  return {
    ...(worktree && { worktree: { dir: worktree.dir, branch: worktree.branch } }),
    ...(protect.length > 0 && files.length === 0 && { warning: UNPROTECTED }),
  };
}
