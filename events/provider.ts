import { z } from "zod";
import { Failure } from "./failure.ts";
import { Capabilities } from "./model.ts";
import type { Typed } from "./schemas.ts";

export const providerEvents = {
  "provider.declared": z.object({ capabilities: Capabilities }).describe("This is what the model can do."),
  "provider.failed": z.object({ error: Failure }).describe("A call to the model has failed."),
  "provider.cooled": z.object({ error: Failure, until: z.number() }).describe("No call is made before `until`."),
  "provider.probed": z
    .object({ call: z.string(), until: z.number() })
    .describe("One call is let through. If nothing is heard of it by `until`, another is."),
  "provider.disabled": z.object({ reason: z.string() }).describe("The model is taken out of use."),
  "provider.recovered": z.object({}).describe("The model works again."),
};

export type ProviderEvent = Typed<typeof providerEvents>;
