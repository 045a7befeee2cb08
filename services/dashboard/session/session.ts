import { createContext, use } from "react";
import { meets } from "../../../commands/access.ts";
import { rolesOver } from "../../access/rights.ts";
import type { Client, Identity, Role } from "../../client/index.ts";

/** The gateway is the judge. These only keep the page from offering what it would refuse. */
export interface Session {
  client: Client;
  me: Identity;
  /** For the runs of one agent or workflow, or else for everything. */
  can(role: Role, agent?: string): boolean;
  /** For any agent at all. */
  canEver(role: Role): boolean;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return use(SessionContext) as Session;
}

export function sessionOf(client: Client, me: Identity): Session {
  const roles = me.grants.map(({ role }) => role);

  return {
    client,
    me,
    can: (role, agent) => meets(rolesOver(me, agent), { anyOf: [role] }),
    canEver: (role) => meets(roles, { anyOf: [role] }),
  };
}
