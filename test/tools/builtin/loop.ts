import { UNTIL_TOOL } from "../../../commands/until.ts";
import type { Preparation, RoundCheck } from "../../../events/round.ts";
import type { ToolContext } from "../../../services/tools/define.ts";
import type { toolsIn } from "./workspace.ts";

/** The calls that an agent with `until` makes. */
export function loopIn({ call }: ReturnType<typeof toolsIn>, loop = "") {
  return {
    prepare(request: object = {}, context: Partial<ToolContext> = {}) {
      const defaults = { action: "prepare", loop, protect: ["test/"], worktree: false };
      return call<Preparation>(UNTIL_TOOL, { ...defaults, ...request }, context);
    },
    restore(request: object = {}, context: Partial<ToolContext> = {}) {
      return call(UNTIL_TOOL, { action: "restore", loop, round: 1, ...request }, context);
    },
    check(request: object = {}, context: Partial<ToolContext> = {}) {
      const defaults = { action: "check", loop, command: "true", timeout: 10_000, round: 1, summary: "" };
      return call<RoundCheck>(UNTIL_TOOL, { ...defaults, ...request }, context);
    },
  };
}
