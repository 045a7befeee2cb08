import { z } from "zod";
import { Capabilities } from "../events/model.ts";
import type { Typed } from "../events/schemas.ts";

export const providerCommands = {
  /** The host of a provider says what it can do, and why its key was turned down if it was. */
  "provider.report": z.object({ capabilities: Capabilities, rejection: z.string().optional() }),
};

export type ProviderCommand = Typed<typeof providerCommands>;

/** The bus subject on which a provider generates replies. It is also the provider's stream. */
export function providerSubject(provider: string): string {
  return `provider:${provider}`;
}
