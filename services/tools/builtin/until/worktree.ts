import { readdir, readFile, realpath, rm } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { ignoring } from "../folder/failures.ts";
import { Git } from "../folder/git.ts";
import { exists } from "../folder/presence.ts";
import { inTurn } from "../writing/turns.ts";
import { Claim, claimFor, taken } from "./claim.ts";
import { type Conditions, createUntracked, type Loop } from "./loop.ts";

const Progress = Claim.extend({ isReady: z.boolean() });

/** The loop's own worktree, if it has one. */
export async function readWorktree(loop: Loop): Promise<Claim | undefined> {
  const worktree = await loop.read("worktree", Progress);
  if (!worktree?.isReady) return undefined;

  // Without its .git, git would go up and find the user's own repository.
  if (await exists(join(loop.project, worktree.top, ".git"))) return worktree;
  throw new Problem(
    "not_found",
    `The worktree ${worktree.top} is gone, or has lost its .git. Its rounds are on ${worktree.branch}. Start a new run.`,
  );
}

export async function makeWorktreeOnce(loop: Loop, conditions: Conditions): Promise<Claim> {
  const made = await readWorktree(loop);
  if (made) return made;

  const earlier = await loop.read("worktree", Progress);
  const claim = earlier ?? (await claimFor(loop, conditions));
  await loop.write("worktree", { ...claim, isReady: false });

  const git = new Git(conditions.dir, conditions.env);
  const top = join(await realpath(loop.project), claim.top);

  // Git can trip over another worktree that is only half made.
  await inTurn(dirname(top), async () => {
    await createUntracked(dirname(top));
    if (earlier) await clearRemains(git, top, claim.branch);

    await makeBranch(git, claim);
    await git.run("worktree", "add", "--quiet", top, claim.branch);
  });

  await loop.write("worktree", { ...claim, isReady: true });
  return claim;
}

async function makeBranch(git: Git, { branch, base }: Claim): Promise<void> {
  const tip = await git.attempt("rev-parse", "--verify", `refs/heads/${branch}`);

  if (!tip.ok) await git.run("branch", "--no-track", branch, base);
  else if (tip.output !== base) throw taken(`The branch ${branch}`);
}

/** Nobody has worked there yet. `git worktree prune` would not do: it also forgets the user's own worktrees. */
async function clearRemains(git: Git, top: string, branch: string): Promise<void> {
  const records = await git.pathOf("worktrees");
  const names = (await readdir(records).catch(ignoring("ENOENT"))) ?? [];

  for (const name of names.filter((name) => name.startsWith(basename(top)))) {
    const record = join(records, name);
    const home = await readFile(join(record, "gitdir"), "utf8").catch(ignoring("ENOENT"));
    if (home && resolve(record, home.trimEnd()) === join(top, ".git")) await rm(record, { recursive: true });
  }

  await rm(top, { recursive: true, force: true });
  await git.unlock(`refs/heads/${branch}`);
}
