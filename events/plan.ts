// Models write plans and verdicts, and read these descriptions as part of the schema.
import { z } from "zod";

export const MOST_PLAN_STEPS = 50;

export const Plan = z.object({
  summary: z.string().describe("The approach, in a sentence or two."),
  steps: z
    .array(
      z.object({
        id: z.string().describe("A short name of letters, digits, - and _."),
        task: z.string().describe("All that the step's agent must know. It does not see the other steps' tasks."),
        needs: z.array(z.string()).default([]).describe("The ids of the steps whose results it is given."),
        tools: z.array(z.string()).default([]).describe("The only tools that it may use."),
        agent: z.string().nullish().describe("One of the listed agents. Leave it out for a general worker."),
      }),
    )
    .min(1),
});

/** What a planner may answer while a tool can still be written for it. */
export const PlanOrLack = Plan.extend({
  lacks: z
    .string()
    .max(2000)
    .nullish()
    .describe(
      "Almost always left out. If the goal cannot be reached with the listed tools, say here what one more must do. " +
        "It is written, a person is asked to approve it, and you plan again.",
    ),
});
export type Plan = z.infer<typeof Plan>;

export const Verdict = z.object({
  reason: z.string().describe("Your findings, and what would mend them."),
  severity: z.enum(["none", "low", "medium", "high"]).describe("How bad the worst finding is."),
  confidence: z.enum(["low", "medium", "high"]).describe("How sure you are of that finding."),
  approve: z.boolean().describe("Whether the plan should run as it stands."),
});
export type Verdict = z.infer<typeof Verdict>;

/** A verdict as it is recorded. One that could not be read is a no. */
export const Opinion = Verdict.extend({ unreadable: z.boolean().optional() });
export type Opinion = z.infer<typeof Opinion>;

export const Decision = z.object({
  approved: z.boolean(),
  by: z.enum(["review", "vote", "veto"]),
  reason: z.string(),
  plan: Plan,
  votes: z.record(z.string(), Opinion),
});
export type Decision = z.infer<typeof Decision>;
