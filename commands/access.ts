// Which roles a command needs, whichever door it comes in by.
import type { Role } from "../events/access.ts";
import { Problem } from "./problem.ts";

/** Any one of these lets a sender use a type. One that is not listed, such as a user's own, needs an operator. */
const ROLES_BY_TYPE: Readonly<Record<string, readonly Role[]>> = {
  "knowledge.search": ["viewer"],
  "run.approve": ["approver"],
  "run.deny": ["approver"],
  "run.resolve": ["approver"],
  "run.say": ["operator", "approver"],
  "run.release": ["admin"],
  "tool.call": ["admin"],
};

/** Something that a sender asks to do, and the roles of which it takes one. */
export interface Need {
  what: string;
  anyOf: readonly Role[];
}

export function rolesFor(type: string): readonly Role[] {
  return Object.hasOwn(ROLES_BY_TYPE, type) ? (ROLES_BY_TYPE[type] as Role[]) : ["operator"];
}

/** Some fields do the work of another role. `data` is as it was sent, unchecked. */
export function needsOf({ type, data }: { type: string; data?: unknown }): Need[] {
  const { allow, calls = "ask", sources, workflow, model } = Object(data);
  const isStart = /^(orchestrator|agent|workflow|conversation)\.start$/.test(type);
  const needs: Need[] = [{ what: type, anyOf: rolesFor(type) }];

  if (isStart && allow?.length > 0) needs.push({ what: '"allow", which approves commands,', anyOf: ["approver"] });
  if (type === "run.fork" && calls !== "ask")
    needs.push({ what: '"calls", which approves them,', anyOf: ["approver"] });
  if (type === "knowledge.ingest" && sources?.length > 0) {
    needs.push({ what: '"sources", which reads what the hosts can reach,', anyOf: ["admin"] });
  }
  if (type === "workflow.start" && typeof workflow === "string" && workflow.startsWith("tool:")) {
    needs.push({ what: "A call of one tool", anyOf: rolesFor("tool.call") });
  }
  if ([model].flat().some((name) => typeof name === "string" && /(^|[\s,])script\//i.test(name))) {
    needs.push({ what: "A scripted model, which reads the hosts' files,", anyOf: ["admin"] });
  }
  return needs;
}

/** An admin has every role, and every role can view. */
export function meets(roles: readonly Role[], { anyOf }: Pick<Need, "anyOf">): boolean {
  return roles.some((role) => role === "admin" || anyOf.includes(role) || anyOf.includes("viewer"));
}

export function forbidden({ what, anyOf }: Need, sender: string, scope = ""): Problem {
  return new Problem(
    "forbidden",
    `${what} needs the role ${anyOf.join(" or ")}${scope}, which ${sender} does not have.`,
  );
}
