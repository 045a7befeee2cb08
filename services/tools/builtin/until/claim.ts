import { join, resolve } from "node:path";
import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { Worktree } from "../../../../events/round.ts";
import { Git } from "../folder/git.ts";
import { exists } from "../folder/presence.ts";
import { hashOf } from "../writing/journal.ts";
import type { Conditions, Loop } from "./loop.ts";

const LONGEST_NAME = 60;

/** A branch and a folder that were free. It is recorded before either is made, so a repeat knows them for its own. */
export const Claim = Worktree.extend({
  /** The worktree's top, from the project's folder. `dir` is below it if the project is below its repository's. */
  top: z.string(),
  /** The commit that it starts from. */
  base: z.string(),
});
export type Claim = z.infer<typeof Claim>;

export async function claimFor(loop: Loop, { dir, env }: Conditions): Promise<Claim> {
  const git = new Git(dir, env);
  const { base, prefix } = await startingPoint(git, dir);

  const name = nameOf(loop);
  const top = join(".troupe", "worktrees", name);
  const branch = `troupe/${name}`;

  const rival = await branchInTheWay(git, branch);
  if (rival !== undefined) throw taken(`The branch ${rival}`);
  if (await exists(resolve(loop.project, top))) throw taken(`The folder ${top}`);

  return { dir: join(top, prefix), branch, top, base };
}

async function startingPoint(git: Git, dir: string): Promise<{ base: string; prefix: string }> {
  const place = await git.attempt("rev-parse", "--show-prefix");
  if (!place.ok) {
    throw unfit(`git finds no repository that it can use at ${dir} (${place.complaint}). Make one with git init`);
  }

  const head = await git.attempt("rev-parse", "--verify", "HEAD^{commit}");
  if (!head.ok) throw unfit(`the repository at ${dir} has no commit yet. Commit your files`);

  const prefix = place.output.replace(/\/$/, "");
  const folder = await git.attempt("cat-file", "-e", `${head.output}:${prefix}`);
  if (!folder.ok) throw unfit(`nothing in ${dir} has been committed. Commit your files`);

  return { base: head.output, prefix };
}

/** Any name but a run's id as it stands gets a hash, since another loop's could come out the same. */
function nameOf({ run, name }: Loop): string {
  const words = `${run}${name}`.toLowerCase().match(/[a-z0-9_]+/g) ?? ["loop"];
  const safe = words.join("-").slice(0, LONGEST_NAME);

  return safe === run && name === "" ? safe : `${safe}-${hashOf(JSON.stringify([run, name])).slice(0, 8)}`;
}

/** Git cannot have both a branch "a" and a branch "a/b". */
async function branchInTheWay(git: Git, branch: string): Promise<string | undefined> {
  const names = await git.run("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/troupe");
  return names.split("\n").find((name) => name === "troupe" || `${name}/`.startsWith(`${branch}/`));
}

function unfit(causeAndCure: string): Problem {
  return new Problem("invalid", `No worktree can be made: ${causeAndCure}, or leave out worktree.`);
}

export function taken(thing: string): Problem {
  return new Problem(
    "refused",
    `${thing} is in the way of this loop's worktree, and belongs to something else. Rename or remove it.`,
  );
}
