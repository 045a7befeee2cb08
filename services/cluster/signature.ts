// Who sent a command over the bus. Only its subject can say, because the server checks nothing else.
import { rolesFor } from "../../commands/access.ts";
import { Id } from "../../commands/command.ts";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { Role } from "../../events/access.ts";
import type { Arrival } from "../../infra/cluster/port.ts";

export const SIGNED_FORM = "troupe.as.NAME.ROLES.TYPE";

const UNSIGNED = "bus";

export interface Signer {
  name: string;
  roles: readonly Role[];
}

/** Whoever may publish a type unsigned is taken to have the least role that it needs. */
export function signerOf({ type, signature }: Arrival): Signer | Problem {
  if (!signature) return { name: UNSIGNED, roles: rolesFor(type).slice(0, 1) };

  const wrong = (cause: string): Problem => new Problem("invalid", `The subject is not ${SIGNED_FORM}: ${cause}`);
  const { name, roles } = signature;
  const unknown = roles.find((role) => !Role.safeParse(role).success);

  if (!Id.safeParse(name).success) return wrong("NAME must encode 1 to 200 characters, with no control characters.");
  if (unknown !== undefined) return wrong(`there is no role "${unknown}".${suggest(unknown, Role.options)}`);
  if (type === "") return wrong("it has no TYPE.");
  return { name: name as string, roles: roles as Role[] };
}
