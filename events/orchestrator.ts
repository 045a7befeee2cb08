import { z } from "zod";
import { childEvents } from "./child.ts";
import { OrchestratorDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { JsonObject } from "./json.ts";
import { Decision, Opinion, Plan } from "./plan.ts";
import { Cancelled, Completed, Deed, Failed, MessageQueued, Policy, runEvents } from "./run.ts";
import type { Typed } from "./schemas.ts";

/** What a plan leaves. */
const Remains = z.object({
  outputs: JsonObject.describe("The result of each step that finished, by its id."),
  deeds: z.array(Deed),
});

export const orchestratorEvents = {
  "orchestrator.started": z.object({ goal: z.string(), definition: OrchestratorDefinition, policy: Policy }),
  "orchestrator.planned": z.object({ plan: Plan }),
  "orchestrator.reviewed": z.object({ opinion: Opinion }).describe("Security has given its opinion of the plan."),
  "orchestrator.debate.opened": z.object({ reason: z.enum(["objection", "side_effects", "always"]) }),
  "orchestrator.decided": Decision.describe("Whether the plan may run, and who said so."),
  "orchestrator.plan.completed": Remains,
  "orchestrator.plan.abandoned": Remains.extend({ error: Failure }).describe(
    "The plan failed, and another will be made.",
  ),
  "orchestrator.completed": Completed,
  "orchestrator.rejected": Failed,
  "orchestrator.failed": Failed,
  "orchestrator.cancelled": Cancelled,
  "message.queued": MessageQueued,
  "child.told": childEvents["child.told"],
  ...runEvents,
};

export type OrchestratorEvent = Typed<typeof orchestratorEvents>;
