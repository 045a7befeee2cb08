import { z } from "zod";
import { Failure } from "../events/failure.ts";
import { Capabilities } from "../events/model.ts";
import type { Typed } from "../events/schemas.ts";

/** A Retry-After of up to this long is waited out, and a longer one is a cooldown. */
export const SHORT_WAIT = 30_000;

export const providerCommands = {
  /** May this call be made? */
  "provider.admit": z.object({ call: z.string() }),
  /** How a call went that was admitted at `admittedAt`. */
  "provider.report": z.object({
    call: z.string(),
    admittedAt: z.number(),
    capabilities: Capabilities,
    error: Failure.optional(),
  }),
};

export type ProviderCommand = Typed<typeof providerCommands>;

/** The answer to both. */
export interface Health {
  /** Why the call must wait, and until when. */
  cooling?: { until: number; error: Failure };
  /** A success would be no news, and need not be reported. */
  isSound: boolean;
}

/** The bus subject on which a provider generates replies. */
export function providerSubject(provider: string): string {
  return `provider:${provider}`;
}
