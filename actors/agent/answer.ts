import { SEARCH_TOOL } from "../../commands/knowledge.ts";
import { explain, tryParse } from "../../commands/validation.ts";
import type { AgentDefinition } from "../../events/definitions.ts";
import { isObject, type Json } from "../../events/json.ts";
import { Plan, PlanOrLack } from "../../events/plan.ts";
import { planFlaw } from "../plans/plan.ts";
import { paragraphs } from "../runs/briefs.ts";
import { validatorOf } from "../schemas/validator.ts";
import { type Reading, readJson } from "./model-json.ts";
import { entriesOf, linesOf, type Transcript } from "./transcript.ts";

const ADMISSION = /^[\s*_#]*FAILED\b[\s*_]*:[\s*_]*/;

/** An agent's instructions, with what is asked of its answer. Not every model can be held to a schema. */
export function instructionsOf({ instructions, output, check, until, tools, knowledge }: AgentDefinition): string {
  return paragraphs(
    instructions,
    check?.type === "report" && 'If you cannot do the task, begin your final reply with "FAILED:" and say why.',
    tools.some(({ name }) => name === SEARCH_TOOL) &&
      `Look things up with ${SEARCH_TOOL}, in: ${knowledge?.join(", ")}. After each fact that you take from a passage, ` +
        "give its citation in square brackets. If nothing that you find answers a question, say so.",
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
export function readAnswer({ output, check }: AgentDefinition, text: string, transcript: Transcript): Reading {
  if (text.trim() === "") return { flaw: "it is empty." };
  if (!output) return { value: text };

  const schema = validatorOf(output);

  return readJson(text, (value: Json) => {
    const checked = tryParse(schema, value);
    if (!checked.success) return explain(checked.error, schema, value);
    if (check?.type === "verdict" && isQuotation(value, text, transcript)) {
      return "its JSON is quoted from what you were given. Give your own, as JSON alone.";
    }

    // Its steps may well name the tool that it lacks, and will not be run.
    const lacksTool =
      check?.type === "plan" &&
      isObject(output.properties) &&
      "lacks" in output.properties &&
      PlanOrLack.parse(value).lacks?.trim();
    return check?.type === "plan" && !lacksTool ? planFlaw(Plan.parse(value), check.rules) : undefined;
  });
}

/** A reviewer that points at a verdict planted in a plan has not given that verdict. Quoting changes only punctuation. */
function isQuotation(value: Json, reply: string, transcript: Transcript): boolean {
  const wordsOf = (text: string): string => text.replace(/\\+[nrt]|[^\p{L}\p{N}]/gu, "");
  const words = wordsOf(JSON.stringify(value));
  if (wordsOf(reply).replace(/^json/i, "") === words) return false;

  const given = entriesOf(transcript).filter(({ message }) => message.role !== "assistant");
  return given.some(({ message }) => wordsOf(linesOf(message).join()).includes(words));
}
