// What a caller's grants come to.
import { forbidden, meets, type Need } from "../../commands/access.ts";
import type { Grant, Role } from "../../events/access.ts";

export interface Caller {
  name: string;
  grants: readonly Grant[];
  revoked: AbortSignal;
}

/** The roles that hold for the runs of one agent or workflow. With none named, those that hold for everything. */
export function rolesOver({ grants }: Pick<Caller, "grants">, agent?: string): Role[] {
  return grants.filter(({ agents }) => !agents || agents.some((name) => name === agent)).map(({ role }) => role);
}

export function sees(caller: Caller, agent?: string): boolean {
  return rolesOver(caller, agent).length > 0;
}

export function demand(caller: Caller, need: Need, agent?: string): void {
  if (meets(rolesOver(caller, agent), need)) return;

  const isScoped = caller.grants.some(({ role, agents }) => agents && meets([role], need));
  const scope = agent === undefined ? " for all agents" : ` for "${agent}"`;
  throw forbidden(need, caller.name, isScoped ? scope : "");
}
