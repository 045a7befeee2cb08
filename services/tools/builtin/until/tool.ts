import { UNTIL_TOOL, UntilRequest } from "../../../../commands/until.ts";
import type { Preparation, RoundCheck } from "../../../../events/round.ts";
import { type AnyTool, defineTool } from "../../define.ts";
import { withoutKeys } from "../sandbox/environment.ts";
import type { Workplace } from "../sandbox/workplace.ts";
import { inTurn } from "../writing/turns.ts";
import { check, putBack } from "./check.ts";
import { Loop } from "./loop.ts";
import { prepare } from "./prepare.ts";

export function loopTool(workplace: Workplace): AnyTool {
  return defineTool({
    name: UNTIL_TOOL,
    description: "Prepare the folder of an agent's loop, or check one of its rounds.",
    input: UntilRequest,
    repeat: "safe",
    // The request carries the command's own.
    timeout: "25h",
    run(request, context) {
      const loop = new Loop(workplace.dir, context.run, request.loop);
      const conditions = { ...context, env: withoutKeys(workplace.env), workplace };

      // An attempt that was given up on may still be stopping its command.
      return inTurn<Preparation | RoundCheck | null>(loop.folder, () => {
        context.signal.throwIfAborted();
        if (request.action === "restore") return putBack(loop, request.round, conditions);
        return request.action === "prepare" ? prepare(loop, request, conditions) : check(loop, request, conditions);
      });
    },
  });
}
