import { z } from "zod";
import { Failure } from "./failure.ts";
import { Capabilities } from "./model.ts";
import type { Typed } from "./schemas.ts";

export const providerEvents = {
  "provider.declared": z.object({ capabilities: Capabilities }),
  "provider.failed": z.object({ error: Failure }),
  "provider.cooled": z.object({ error: Failure, until: z.number() }).describe("No call is made before `until`."),
  "provider.probed": z
    .object({ call: z.string(), until: z.number() })
    .describe("One call is let through. If nothing is heard of it by `until`, another is."),
  "provider.disabled": z.object({ reason: z.string() }),
  "provider.recovered": z.object({}),
};

export type ProviderEvent = Typed<typeof providerEvents>;
