import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import { SHELL } from "../../../../commands/tool.ts";
import { Duration } from "../../../../events/duration.ts";
import { type AnyTool, defineTool, type ToolContext } from "../../define.ts";
import { Folder } from "../folder/folder.ts";
import { confine, type Setting, unconfined } from "../sandbox/confine.ts";
import { requireStanding } from "../sandbox/standing.ts";
import type { Workplace } from "../sandbox/workplace.ts";
import { approvalFor, Need } from "./needs.ts";
import { hintOn, reportOn, succeeded } from "./report.ts";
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
  needs: z
    .array(Need)
    .max(Need.options.length)
    .optional()
    .describe(
      'Only if the command needs more than the sandbox gives: "network"; "protected", to write .git or ' +
        'node_modules, as git commit and npm install do; or, as a last resort, "unconfined".',
    ),
});
type Input = z.output<typeof Input>;

/** The same on every machine, since runs record it. */
const DESCRIPTION =
  "Run a shell command in the working folder, and return its output and errors together. " +
  "Each call starts afresh, cannot read input, and ends whatever it left in the background. " +
  "Long output is cut in the middle. Where there is a sandbox, the command runs in it at once: it has no network, " +
  "sees no .env files, and can write only in the working folder, but not to .git, node_modules or Troupe's " +
  "settings and definitions. With needs, or with no sandbox, a person may have to approve it, and always must " +
  "if it has pipes, &&, redirections or $.";

export function shellTool(workplace: Workplace): AnyTool {
  return defineTool({
    name: SHELL,
    description: DESCRIPTION,
    input: Input,
    repeat: "never",
    async approval(input, context) {
      const { root } = await Folder.open(context.dir);
      return approvalFor(input, await requireStanding(workplace, root), context, workplace);
    },
    async run(input, context) {
      const { signal } = context;
      const timeout = Duration.parse(input.timeout ?? USUAL_TIMEOUT);

      const setting = await settingFor(input, context, workplace);
      if (signal.aborted) throw new Problem("cancelled", "The command was cancelled before it started.");

      const result = await runCommand(input.command, { ...setting, timeout, signal });
      if (succeeded(result) && !result.displaced?.length) return result.output;

      const message = reportOn(result, timeout) + hintOn(result, "If it needs more, say so in needs.");
      throw signal.aborted ? new Problem("cancelled", message) : new Error(message);
    },
  });
}

async function settingFor(input: Input, context: ToolContext, workplace: Workplace): Promise<Setting> {
  const { needs = [] } = input;
  const { root } = await Folder.open(context.dir);
  const standing = await requireStanding(workplace, root);

  // The sandbox may have been there when approval was considered, or on another host.
  const approval = standing.is !== "off" && (await approvalFor(input, standing, context, workplace));
  if (approval && !context.approved) throw new Problem("refused", `This needs approval: ${approval.reason}.`);

  if (standing.is !== "on" || needs.includes("unconfined")) return unconfined(workplace, context.dir);

  const grants = { network: needs.includes("network"), isLifted: needs.includes("protected") };
  return confine(workplace, root, { ...grants, protect: context.protect });
}

/** Text that is no duration at all has been reported already. */
function isWithinLimits(text: string): boolean {
  const { data: milliseconds } = Duration.safeParse(text);
  return milliseconds === undefined || (milliseconds > 0 && milliseconds <= Duration.parse(LONGEST_TIMEOUT));
}
