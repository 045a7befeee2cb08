// When a command must wait for a person.
import { z } from "zod";
import { Problem } from "../../../../commands/problem.ts";
import type { Approval, ToolContext } from "../../define.ts";
import type { Standing } from "../sandbox/standing.ts";
import type { Workplace } from "../sandbox/workplace.ts";
import { reasonToAsk } from "./allow.ts";

export const Need = z.enum(["network", "protected", "unconfined"]);
export type Need = z.infer<typeof Need>;

const WORDS: Record<Need, string> = {
  network: "to use the network",
  protected: "to write .git and node_modules",
  unconfined: "to run outside the sandbox, with all your rights",
};

interface Wish {
  command: string;
  needs?: Need[];
}

export async function approvalFor(
  { command, needs = [] }: Wish,
  standing: Standing,
  { allow, dir }: ToolContext,
  { dir: project, settings }: Workplace,
): Promise<Approval | false> {
  const unlessAllowed = async (preamble: string, scope: string): Promise<Approval | false> => {
    const reason = await reasonToAsk(command, allow, { dir, project });
    return reason === undefined ? false : { reason: preamble + reason, scope };
  };

  if (standing.is === "missing") return unlessAllowed(`there is no sandbox, as ${standing.why}, and `, command);
  if (standing.is === "off") return unlessAllowed("", command);

  const asked = Need.options.filter((need) => needs.includes(need) && !(need === "network" && settings?.network));
  if (asked.length === 0) return false;

  // On a line of its own, so that "always" for one set of needs covers no other.
  const scope = `${command}\n(needs: ${asked.join(", ")})`;
  if (!asked.includes("unconfined")) {
    return unlessAllowed(`the command asks ${asked.map((need) => WORDS[need]).join(" and ")}, and `, scope);
  }

  if (settings?.mode !== "required") return { reason: `the command asks ${WORDS.unconfined}`, scope };
  throw new Problem("refused", 'The settings require the sandbox, so no command may be "unconfined".');
}
