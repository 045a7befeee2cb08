import { explain } from "../../commands/validation.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { Json } from "../../events/json.ts";
import { Plan } from "../../events/plan.ts";
import { planFlaw } from "../plans/plan.ts";
import { paragraphs } from "../runs/briefs.ts";
import { validatorOf } from "../schemas/validator.ts";
import { type Reading, readJson } from "./model-json.ts";

const ADMISSION = /^[\s*_#]*FAILED\b[\s*_]*:[\s*_]*/;

/** An agent's instructions, with what is asked of its answer. Not every model can be held to a schema. */
export function instructionsOf({ instructions, output, check, until }: AgentDefinition): string {
  return paragraphs(
    instructions,
    check?.type === "report" && 'If you cannot do the task, begin your final reply with "FAILED:" and say why.',
    until &&
      `You are not done until this command passes, and it is run after your final reply: ${until.command}\n` +
        "If it fails, you start afresh with only that reply to go on, so say what you changed and learned.",
    output && `Give your final reply as JSON alone, fitting this JSON Schema:\n${JSON.stringify(output)}`,
  );
}

/** Why a step's agent says that it could not do its task, if it says so. */
export function admissionIn({ check }: AgentDefinition, text: string): string | undefined {
  return check?.type === "report" && ADMISSION.test(text) ? text.replace(ADMISSION, "") : undefined;
}

/** The output that a final reply gives, or what is wrong with it. */
export function readAnswer({ output, check }: AgentDefinition, text: string): Reading {
  if (text.trim() === "") return { flaw: "it is empty." };
  if (!output) return { value: text };

  const schema = validatorOf(output);

  return readJson(text, (value: Json) => {
    const checked = schema.safeParse(value);
    if (!checked.success) return explain(checked.error, schema, value);
    return check?.type === "plan" ? planFlaw(Plan.parse(value), check.rules) : undefined;
  });
}
