import { z } from "zod";

export const Worktree = z.object({ dir: z.string().describe("From the project's folder."), branch: z.string() });
export type Worktree = z.infer<typeof Worktree>;

/** Where a loop works. Without a worktree, that is where its agent already was. */
export const Preparation = z.object({ worktree: Worktree.optional(), warning: z.string().optional() });
export type Preparation = z.infer<typeof Preparation>;

/** What the command of `until` made of one round. */
export const RoundCheck = z.object({
  passed: z.boolean(),
  output: z.string().describe("How the command ended, and what it printed."),
  isNotFound: z.boolean().optional().describe("The shell did not find a program, or could not run it."),
  restored: z.array(z.string()).describe("Protected files that had been changed, and were put back."),
  commit: z.string().optional().describe("The round's commit in its worktree, if it changed anything."),
});
export type RoundCheck = z.infer<typeof RoundCheck>;
