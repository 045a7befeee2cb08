import { normalize } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import type { Approval, ToolContext } from "../../define.ts";
import type { Place } from "../folder/folder.ts";
import { coveredBy } from "../reading/covered-by.ts";

/** No approval lifts this: these files judge the agent's work. */
export async function refuseIfCovered(place: Place, { protect }: ToolContext): Promise<void> {
  const covered = await coveredBy(protect);
  const [name] = covered(place.names);
  if (name === undefined) return;

  throw new Problem(
    "refused",
    `"${name}" is protected: this run may not change or add the files that check its work. Fix the code instead.`,
  );
}

/** It has no scope, so that each such write is a decision of its own. */
export function approvalToWrite(given: string, place: Place): Approval | false {
  if (!place.protected) return false;

  const subject = normalize(given) === place.path ? `"${given}"` : `"${given}", which leads to "${place.path}",`;
  return { reason: `${subject} is protected: writing it can change what agents run, or what they may do` };
}

/** The path was resolved anew for the write, and a link may have changed since approval was considered. */
export function requireApproval(place: Place, { approved }: ToolContext): void {
  if (place.protected && !approved) {
    throw new Problem("refused", `"${place.path}" is protected, and writing it has not been approved.`);
  }
}
