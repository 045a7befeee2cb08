import { z } from "zod";
import { Failure } from "./failure.ts";

/** What the kernel records about an actor of any kind. No machine sees these. */
export const actorEvents = {
  "actor.quarantined": z.object({ reason: z.string() }).describe("The actor takes nothing until it is released."),
  "actor.released": z.object({}).describe("Its quarantine has ended."),
  "actor.abandoned": z.object({ error: Failure }).describe("A person has ended it in quarantine, as cancelled."),
  "actor.erased": z.object({}).describe("The tombstone of a whole tree: all that went before it is deleted."),
};
