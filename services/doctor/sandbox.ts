import type { Sandbox } from "../../infra/sandbox/port.ts";
import type { Project } from "../project/project.ts";
import { usablePaths } from "../tools/builtin/sandbox/confine.ts";
import { standingOf } from "../tools/builtin/sandbox/standing.ts";
import type { Workplace } from "../tools/builtin/sandbox/workplace.ts";
import { type Finding, ok, problem, warning } from "./finding.ts";

const FOR_MACHINE = "On Linux, install bubblewrap 0.8 or later, and let it make user namespaces. Or set sandbox: off.";
const FOR_FOLDER = "Work in a folder of the project's own, in which Troupe's files are not links. Or set sandbox: off.";

export async function checkSandbox({ dir, settings }: Project, sandbox: Sandbox): Promise<Finding[]> {
  const workplace: Workplace = { dir, env: settings.env, sandbox, settings: settings.sandbox };
  const standing = await standingOf(workplace, dir);

  if (standing.is === "missing") {
    const fix = (await sandbox.obstacle()) ? FOR_MACHINE : FOR_FOLDER;
    const cause = `There is none, as ${standing.why}.`;

    if (settings.sandbox?.mode === "required") return [problem("sandbox", `${cause} No command can run.`, fix)];
    return [warning("sandbox", `${cause} Commands ask first, and they and until have all your rights.`, fix)];
  }

  if (standing.is === "off") return [ok("sandbox", "It is off, so commands ask first, and have all your rights.")];

  const network = settings.sandbox?.network ? "with" : "without";
  return [ok("sandbox", `Commands run in bubblewrap, ${network} the network.`), ...unusedPaths(workplace)];
}

function unusedPaths(workplace: Workplace): Finding[] {
  const { read = [], write = [] } = workplace.settings ?? {};

  return [...read, ...write]
    .filter((path) => usablePaths([path], workplace).length === 0)
    .map((path) =>
      warning(
        "sandbox",
        `"${path}" is left out: it does not exist, or is in the project.`,
        "Correct it, or remove it.",
      ),
    );
}
