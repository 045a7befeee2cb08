import { normalize } from "node:path";
import { Problem } from "../../../../commands/problem.ts";
import type { Approval, ToolContext } from "../../define.ts";
import type { Place } from "../folder/folder.ts";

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
