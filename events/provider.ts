import { z } from "zod";
import { Capabilities } from "./model.ts";
import type { Typed } from "./schemas.ts";

export const providerEvents = {
  "provider.declared": z.object({ capabilities: Capabilities }),
  "provider.disabled": z.object({ reason: z.string() }),
  "provider.enabled": z.object({}),
};

export type ProviderEvent = Typed<typeof providerEvents>;
