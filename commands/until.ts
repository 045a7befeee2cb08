// What an agent with `until` asks of the host that holds the workspace.
import { z } from "zod";

/** It is served like a tool, and offered to no model. All its actions are safe to repeat. */
export const UNTIL_TOOL = "troupe:until";

/** Names one loop, and is the same in all its calls. The context's `run` tells it from those of other runs. */
const loop = z.string();

export const UntilRequest = z.discriminatedUnion("action", [
  z.object({ action: z.literal("prepare"), loop, protect: z.array(z.string()), worktree: z.boolean() }),
  z.object({ action: z.literal("restore"), loop, round: z.int() }),
  z.object({
    action: z.literal("check"),
    loop,
    command: z.string(),
    timeout: z.number(),
    round: z.int(),
    /** What the agent says that it did. */
    summary: z.string(),
  }),
]);
export type UntilRequest = z.infer<typeof UntilRequest>;
