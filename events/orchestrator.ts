import { z } from "zod";
import { childEvents } from "./child.ts";
import { OrchestratorDefinition, ToolDefinition } from "./definitions.ts";
import { Failure } from "./failure.ts";
import { Json, JsonObject } from "./json.ts";
import { Recalled, Remembered } from "./memory.ts";
import { Decision, Opinion, Plan } from "./plan.ts";
import { Cancelled, Completed, Deed, Failed, MessageQueued, Policy, runEvents, Trail } from "./run.ts";
import type { Typed } from "./schemas.ts";
import { shared } from "./sharing.ts";

const findings = Trail.shape.findings;

/** What a plan leaves. */
const Remains = z.object({
  outputs: JsonObject.describe("The result of each step that finished, by its id."),
  deeds: z.array(Deed),
  findings,
});
export type Remains = z.infer<typeof Remains>;

// A model writes this.
export const Lessons = z.object({ lessons: z.array(z.string()).describe("Up to three, of one sentence each.") });

/** How the work ended. The run ends so too, once it has been learned from. */
export const Conclusion = z.object({
  status: z.enum(["completed", "failed", "rejected"]),
  output: Json.optional(),
  error: Failure.optional(),
  deeds: Trail.shape.deeds,
  findings,
});
export type Conclusion = z.infer<typeof Conclusion>;

export const orchestratorEvents = {
  "orchestrator.started": z
    .object({ goal: z.string(), definition: shared(OrchestratorDefinition), policy: Policy })
    .describe("It has begun, with this goal."),
  "orchestrator.recalled": Recalled,
  "orchestrator.planned": z.object({ plan: Plan }).describe("The planner proposes this plan."),
  "orchestrator.tool.lacked": z.object({ need: z.string() }).describe("The Tool Generator is asked for it."),
  "orchestrator.tool.generated": z.object({ error: Failure.optional() }).describe("The Tool Generator has ended."),
  "orchestrator.equipped": z.object({ tools: z.array(ToolDefinition) }).describe("Later plans may use these too."),
  "orchestrator.reviewed": z.object({ opinion: Opinion }).describe("Security has given its opinion of the plan."),
  "orchestrator.debate.opened": z
    .object({ reason: z.enum(["objection", "side_effects", "always"]) })
    .describe("The plan goes to a debate."),
  "orchestrator.decided": Decision.describe("Whether the plan may run, and who said so."),
  "orchestrator.plan.completed": Remains.describe("The plan has run to its end."),
  "orchestrator.plan.abandoned": Remains.extend({ error: Failure }).describe(
    "The plan failed, and another will be made.",
  ),
  "orchestrator.answer.withheld": z.object({}).describe("The user's message crossed it, so it is asked for again."),
  "orchestrator.concluded": Conclusion.describe(
    "The work has ended. The run ends so too, once it has been learned from.",
  ),
  "orchestrator.learned": Lessons.extend({ warning: z.string().optional() }).describe(
    "These lessons were drawn from it.",
  ),
  "orchestrator.stored": Remembered.describe("They are in memory, under these ids."),
  "orchestrator.completed": Completed,
  "orchestrator.rejected": Failed.describe("Its plan was voted down or vetoed."),
  "orchestrator.failed": Failed,
  "orchestrator.cancelled": Cancelled,
  "message.queued": MessageQueued,
  "child.told": childEvents["child.told"],
  ...runEvents,
};

export type OrchestratorEvent = Typed<typeof orchestratorEvents>;
