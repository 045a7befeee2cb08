import { join } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import { characterBoundary } from "../../../text/boundary.ts";
import { Git } from "../folder/git.ts";
import { hashOf } from "../writing/journal.ts";
import type { Claim } from "./claim.ts";

const LONGEST_SUMMARY = 2000;
const FALLBACK_IDENTITY = ["-c", "user.name=Troupe", "-c", "user.email=troupe@localhost"];

interface Round {
  /** The same in every attempt. Its hash ends the message, which is how a repeat knows the commit. */
  key: string;
  message: string;
  isRepeat: boolean;
  env: NodeJS.ProcessEnv;
}

export function messageFor(round: number, verdict: "passed" | "failed" | "unfinished", summary = ""): string {
  const start = summary.slice(0, characterBoundary(summary, LONGEST_SUMMARY)).replace(/[^\P{Cc}\n\t]/gu, "");
  return `Round ${round}: ${verdict}\n\n${start.trim()}`.trim();
}

/** Commits all that has changed in the worktree, and gives the commit's id. Undefined if nothing has. */
export async function commitOnce(project: string, worktree: Claim, round: Round): Promise<string | undefined> {
  const git = new Git(join(project, worktree.top), round.env);
  const ref = `refs/heads/${worktree.branch}`;
  const trailer = `Troupe-Check: ${hashOf(round.key).slice(0, 16)}`;

  if ((await git.attempt("symbolic-ref", "HEAD")).output !== ref) throw offItsBranch(worktree);

  if (round.isRepeat) {
    const made = await git.run("rev-list", "-1", "--fixed-strings", `--grep=${trailer}`, `${worktree.base}..${ref}`);
    if (made) return made;

    for (const name of ["index", "HEAD", ref]) await git.unlock(name);
  }

  await git.run("add", "--all");
  const tree = await git.run("write-tree");
  const [parent = "", parentTree] = (await git.run("rev-parse", ref, `${ref}^{tree}`)).split("\n");
  if (tree === parentTree) return undefined;

  const commit = await createCommit(git, ["-p", parent, "-m", round.message, "-m", trailer, tree]);
  await git.run("update-ref", ref, commit, parent);
  return commit;
}

async function createCommit(git: Git, details: string[]): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", ...details];

  // Left to itself, git would make up an identity from the names of the account and the machine.
  const asUser = await git.attempt("-c", "user.useConfigOnly=true", ...args);
  return asUser.ok ? asUser.output : git.run(...FALLBACK_IDENTITY, ...args);
}

function offItsBranch({ top, branch }: Claim): Problem {
  return new Problem(
    "refused",
    `The worktree ${top} has left its branch, so the round was not committed. Run "git switch ${branch}" there.`,
  );
}
