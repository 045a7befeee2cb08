import type { AgentDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import { type Opinion, Verdict } from "../../events/plan.ts";
import type { ChildEnding } from "../runs/lifecycle.ts";
import { answerSchema } from "../schemas/validator.ts";

/** The model did answer, but not with a verdict. Any other failure says nothing about the plan. */
const UNREADABLE = ["unreadable", "refusal"];

/** The same agent, held to answering with a verdict. */
export function asReviewer(agent: AgentDefinition): AgentDefinition {
  return { ...agent, output: answerSchema(Verdict), check: { type: "verdict" } };
}

export function isUnreadable({ code }: Failure): boolean {
  return UNREADABLE.includes(code);
}

export function opinionFrom(ending: ChildEnding): Opinion | undefined {
  if (ending.status === "completed") return Verdict.parse(ending.output);
  if (!isUnreadable(ending.error)) return undefined;

  return { approve: false, severity: "none", confidence: "low", reason: ending.error.message, unreadable: true };
}

/** Whether Security's opinion stops a plan by itself. One that cannot be read may have been a veto, so it does. */
export function isVeto({ severity, confidence, unreadable }: Opinion): boolean {
  return unreadable === true || (severity === "high" && confidence === "high");
}

export function objects(opinion: Opinion): boolean {
  return !opinion.approve || isVeto(opinion);
}
