// What a diagnostician may choose, and what each choice means. None gives more than the failing work had.
import { z } from "zod";
import type { AgentDefinition, ToolDefinition } from "../../events/definitions.ts";
import { type Case, Finding, type Patient } from "../../events/diagnosis.ts";
import { isObject, type Json, type JsonObject } from "../../events/json.ts";
import { type Call, newCall } from "../calls/state.ts";
import { answerSchema } from "../schemas/validator.ts";

type ToolPatient = Extract<Patient, { type: "tool" }>;

/** The JSON Schema of a finding, with only the remedies, models and tools that are open to this case. */
export function findingSchema({ patient, mayReplan }: Case, mayAsk: boolean): JsonObject {
  const isAgent = patient.type === "agent";
  const [models, tools] = isAgent ? [patient.definition.models, patient.definition.tools] : [[], patient.tools];
  const { finding, remedy, guidance, model, tool, input } = Finding.shape;

  const isOpen: Partial<Record<Finding["remedy"], boolean>> = {
    switch_model: models.length > 1,
    switch_tool: tools.length > 1,
    replan: mayReplan,
    ask_user: mayAsk,
  };
  const oneOf = (names: string[], like: z.ZodType): z.ZodType =>
    z
      .enum(names)
      .nullish()
      .describe(like.description ?? "");

  return answerSchema(
    z.object({
      finding,
      remedy: z.enum(remedy.options.filter((option) => isOpen[option] ?? true)),
      guidance,
      ...(isOpen.switch_model && { model: oneOf(models, model) }),
      ...(isOpen.switch_tool && {
        tool: oneOf(
          tools.map(({ name }) => name),
          tool,
        ),
      }),
      ...(!isAgent && { input }),
    }),
  );
}

/** The chosen model goes to the head of the agent's own list. All the tries share one limit on tokens. */
export function agentFor(definition: AgentDefinition, findings: Finding[], used: number): AgentDefinition {
  const { models, limits } = definition;
  const tokens = limits.tokens && Math.max(0, limits.tokens - used);
  const { model } = findings.findLast(({ remedy }) => remedy === "switch_model") ?? { model: models[0] };
  const first = models.find((each) => each === model) ?? models.at(1 % models.length);

  return { ...definition, models: [...new Set([first ?? "", ...models])], limits: { ...limits, tokens } };
}

export function toolFor({ tool: own, tools }: ToolPatient, findings: Finding[]): ToolDefinition {
  const named = (tool: unknown): ToolDefinition | undefined => tools.find(({ name }) => name === tool);
  return named(findings.findLast(({ remedy }) => remedy === "switch_tool")?.tool) ?? (named(own) as ToolDefinition);
}

export function inputFor(patient: ToolPatient, findings: Finding[]): Json {
  return findings.findLast(({ input }) => input)?.input ?? patient.input;
}

/** The workflow's author fixed this call, so a model may change or repeat it unasked only if it changes nothing. */
export function callFor(patient: ToolPatient, findings: Finding[], timeout: number | undefined): Call {
  const tool = toolFor(patient, findings);
  const mustAsk = tool.readOnly
    ? undefined
    : `a diagnosis proposes it in place of a call to ${patient.tool} that failed`;
  return newCall(tool, { mustAsk, timeout });
}

/** A search may be tried again only in the knowledge base that the step named. */
export function basesIn(input: Json): string[] {
  return isObject(input) && typeof input.base === "string" ? [input.base] : [];
}
