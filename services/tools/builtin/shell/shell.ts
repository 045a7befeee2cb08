import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { SHELL } from "../../../../commands/tool.ts";
import { Duration } from "../../../../events/duration.ts";
import { type AnyTool, defineTool } from "../../define.ts";
import { reasonToAsk } from "./allow.ts";
import { withoutKeys } from "./environment.ts";
import { reportOn, succeeded } from "./report.ts";
import { runCommand } from "./run-command.ts";

const USUAL_TIMEOUT = "2m";
/** Below the hour after which any tool is given up on, so that the model still gets the output. */
const LONGEST_TIMEOUT = "50m";

const Input = z.strictObject({
  command: z
    .string()
    .min(1)
    .max(30_000)
    .refine((command) => !command.includes("\0"), "must not contain a NUL character")
    .describe("The command line, for /bin/sh."),
  timeout: Duration.in
    .max(40)
    .refine(isWithinLimits, `must be more than nothing, and at most ${LONGEST_TIMEOUT}`)
    .optional()
    .describe(`Such as "30s" or "10m". Default ${USUAL_TIMEOUT}, at most ${LONGEST_TIMEOUT}.`),
});

export function shellTool(project: string, env: Readonly<NodeJS.ProcessEnv>): AnyTool {
  return defineTool({
    name: SHELL,
    description:
      "Run a shell command in the working folder, and return its output and errors together. " +
      "Each call starts afresh, cannot read input, and ends whatever it left in the background. " +
      "Long output is cut in the middle. A person may have to approve the command, and always must " +
      "if it has pipes, &&, redirections or $, so prefer one plain command a call.",
    input: Input,
    repeat: "never",
    async approval({ command }, { allow, dir }) {
      const reason = await reasonToAsk(command, allow, { dir, project });
      return reason === undefined ? false : { reason, scope: command };
    },
    async run({ command, timeout: limit = USUAL_TIMEOUT }, { dir, signal }) {
      const timeout = Duration.parse(limit);
      const result = await runCommand(command, { dir, env: withoutKeys(env), timeout, signal });
      if (succeeded(result)) return result.output;

      const message = reportOn(result, timeout);
      throw signal.aborted ? new Problem("cancelled", message) : new Error(message);
    },
  });
}

/** Text that is no duration at all has been reported already. */
function isWithinLimits(text: string): boolean {
  const { data: milliseconds } = Duration.safeParse(text);
  return milliseconds === undefined || (milliseconds > 0 && milliseconds <= Duration.parse(LONGEST_TIMEOUT));
}
