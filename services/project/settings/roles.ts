import { suggest } from "../../../commands/suggestion.ts";
import type { Settings } from "./settings.ts";

/** Why nobody could answer a request that needs this role, if nobody could. */
export function roleFlaw(role: string | undefined, { roles }: Settings): string | undefined {
  if (role === undefined || Object.hasOwn(roles, role)) return undefined;

  const advice = suggest(role, Object.keys(roles)) || ' Say who has it under "roles" in troupe.yaml.';
  return `there is no role "${role}", so nobody could answer.${advice}`;
}
