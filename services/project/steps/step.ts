// One step of a workflow: whether its keys make sense together, and what a run keeps of it.

import type { z } from "zod";
import { ASK_USER, NO_QUESTION } from "../../../actors/calls/requests.ts";
import { validatorOf } from "../../../actors/schemas/validator.ts";
import { isOneValue } from "../../../actors/templates/template.ts";
import { toolsetOf } from "../../../commands/tool.ts";
import type { Flaw } from "../../../commands/validation.ts";
import type { DebateDefinition, ToolDefinition } from "../../../events/definitions.ts";
import { Duration } from "../../../events/duration.ts";
import { asText, type JsonObject } from "../../../events/json.ts";
import type { Step } from "../../../events/steps.ts";
import type { ProjectAgent } from "../../prompts/prompt.ts";
import type { AnyTool } from "../../tools/define.ts";
import { isTemplate, modelsIn } from "../fields.ts";
import { at } from "../flaws.ts";
import type { Registry } from "../registry.ts";
import { roleFlaw } from "../settings/roles.ts";
import type { Settings } from "../settings/settings.ts";
import type { StepFields } from "../workflow-file.ts";
import { argumentFlaws } from "./arguments.ts";

const FIRST_WAIT = 1000;
/** Liquid takes a condition that ends in an operator, and finds it false. YAML cuts one short at a #. */
const UNFINISHED = /([<>=]|\s(and|or|not|contains))\s*\}\}$/;

/** Each kind of step, and the keys that it takes besides those that any may have. */
const KINDS = {
  tool: ["with", "retry", "timeout", "optional", "diagnose"],
  agent: ["task", "retry", "timeout", "optional", "diagnose"],
  workflow: ["with", "retry", "timeout", "optional"],
  approval: ["with", "role", "timeout"],
  sleep: [],
  debate: ["members", "options", "rounds", "quorum", "retry", "timeout"],
} satisfies Partial<Record<keyof StepFields, (keyof StepFields)[]>>;
const OF_ANY = ["needs", "if", "for_each"];

type Kind = keyof typeof KINDS;

export interface Surroundings {
  settings: Settings;
  tools: Registry<ToolDefinition>;
  runnable: readonly AnyTool[];
  agents: Registry<ProjectAgent>;
}

/** A flaw's path starts at the step. */
export function stepFlaws(id: string, fields: StepFields, around: Surroundings): Flaw[] {
  const [kind, other] = kindsOf(fields);
  if (!kind || other) {
    const message = `step "${id}" needs exactly one of: ${Object.keys(KINDS).join(", ")}.`;
    return [{ path: other ? [other] : [], message }];
  }

  return [...strayFlaws(id, fields, kind), ...controlFlaws(id, fields), ...FLAWS[kind](id, fields, around)];
}

/** `taker` is the tool or workflow whose input the schema describes. */
export function withFlaws(id: string, given: JsonObject, schema: z.ZodType, taker: string): Flaw[] {
  return argumentFlaws(given, schema).map(({ path, message }) => ({
    path: ["with", ...path],
    message: `in what step "${id}" gives ${taker}, ${message}`,
  }));
}

export function stepOf(id: string, fields: StepFields, around: Surroundings): Step {
  const { tool, agent, workflow, approval, sleep, debate = "", retry } = fields;

  const step = {
    id,
    needs: [...new Set(fields.needs)],
    if: conditionOf(fields),
    forEach: fields.for_each,
    retry: retry && { times: retry.times, wait: retry.wait ?? FIRST_WAIT },
    timeout: fields.timeout,
    isOptional: fields.optional,
    diagnose: fields.diagnose,
  };

  if (tool !== undefined) return { ...step, tool, with: fields.with ?? {} };
  if (agent !== undefined) return { ...step, agent, task: fields.task ?? "" };
  if (workflow !== undefined) return { ...step, workflow, with: fields.with ?? {} };
  if (approval !== undefined) return { ...step, approval, with: fields.with ?? {}, role: fields.role };
  if (sleep !== undefined) return { ...step, sleep };
  return { ...step, debate, options: fields.options, panel: panelOf(fields, around) };
}

function kindsOf(fields: StepFields): Kind[] {
  return (Object.keys(KINDS) as Kind[]).filter((kind) => fields[kind] !== undefined);
}

/** The braces may be left out. Plain text would always be true. */
export function conditionOf({ if: given }: StepFields): string | undefined {
  const condition = given?.toString().trim();
  return condition === undefined || isTemplate(condition) ? condition : `{{ ${condition} }}`;
}

function strayFlaws(id: string, fields: StepFields, kind: Kind): Flaw[] {
  const takes: string[] = KINDS[kind];

  return Object.keys(fields)
    .filter((key) => key !== kind && !takes.includes(key) && !OF_ANY.includes(key))
    .map((key) => {
      const advice = takes.length > 0 ? ` It takes: ${takes.join(", ")}.` : "";
      return { path: [key], message: `step "${id}" has "${kind}", which does not go with "${key}".${advice}` };
    });
}

function controlFlaws(id: string, fields: StepFields): Flaw[] {
  const { for_each: items, timeout } = fields;
  const condition = conditionOf(fields);

  const isCondition = condition === undefined || (isOneValue(condition) && !UNFINISHED.test(condition));
  const areItems = items === undefined || isList(items);

  return [
    ...at(["if"], !isCondition && `the "if" of step "${id}" must be one expression, such as "{{ input.n > 3 }}".`),
    ...at(["for_each"], !areItems && `"for_each" of step "${id}" must be a list, or one {{ … }} that gives one.`),
    ...at(["timeout"], timeout === 0 && `the "timeout" of step "${id}" must be more than 0.`),
  ];
}

const FLAWS: Record<Kind, (id: string, fields: StepFields, around: Surroundings) => Flaw[]> = {
  tool: toolFlaws,

  agent: (id, { agent = "", task }, { agents }) => [
    ...at(["agent"], !isTemplate(agent) && agents.obstacleTo(agent)),
    ...at(["task"], !task?.trim() && `step "${id}" runs an agent, which needs a "task".`),
  ],

  // It is checked when all the workflows have been read.
  workflow: () => [],

  approval: (_id, { role }, { settings }) => at(["role"], roleFlaw(role, settings)),

  sleep(id, { sleep = "" }) {
    const isTime = isTemplate(sleep) || Duration.safeParse(sleep).success;
    return at(["sleep"], !isTime && `step "${id}" must sleep for a time with its unit, such as 30s, 10m or 2d.`);
  },

  debate: debateFlaws,
};

function toolFlaws(id: string, { tool = "", with: given }: StepFields, { tools, runnable }: Surroundings): Flaw[] {
  if (!tools.has(tool)) return at(["tool"], tools.obstacleTo(tool));
  if (toolsetOf(tool) === tool) return at(["tool"], `step "${id}" must name one tool of ${tool}, as ${tool}.NAME.`);

  if (tool === ASK_USER.name && asText(given?.question ?? "").trim() === "") {
    return at(["with"], `step "${id}": ${NO_QUESTION.message} Put it under "with".`);
  }

  const schema = runnable.find(({ name }) => name === tool)?.input ?? validatorOf(tools.get(tool).input);
  return withFlaws(id, given ?? {}, schema, `tool "${tool}"`);
}

function debateFlaws(id: string, fields: StepFields, { agents }: Surroundings): Flaw[] {
  const { members, quorum = 0, options } = fields;
  if (!members) return at(["members"], `step "${id}" is a debate, which needs "members".`);

  const count = members.length;
  const isElection = options !== undefined;
  const hasOptions = isList(options) && !(Array.isArray(options) && options.length === 0);
  const names = members.map(({ agent, name = agent }) => name);

  const ofMembers = members.flatMap(({ agent, name = agent, veto }, index) => [
    ...at(["members", index], names.indexOf(name) < index && `two members are called "${name}". Give each a "name".`),
    ...at(["members", index], isElection && veto && "an election has no proposal to veto."),
    ...at(["members", index], agents.obstacleTo(agent)),
  ]);

  return [
    ...at(["quorum"], quorum > count && `step "${id}" has a quorum of ${quorum}, and only ${count} members.`),
    ...at(["options"], isElection && !hasOptions && `"options" of step "${id}" must list what may be elected.`),
    ...ofMembers,
  ];
}

function isList(value: unknown): boolean {
  return Array.isArray(value) || (typeof value === "string" && isOneValue(value));
}

function panelOf({ members = [], rounds, quorum }: StepFields, { agents, settings }: Surroundings): DebateDefinition {
  return {
    members: members.map(({ agent: named, name = named, model, veto: hasVeto = false }) => {
      const agent = agents.get(named);
      const models = model ? modelsIn(model) : agent.models;

      return {
        name,
        hasVeto,
        agent: { ...agent, models, agents: undefined, until: undefined, memory: undefined },
      };
    }),
    rounds: rounds ?? settings.limits.rounds,
    quorum: quorum ?? Math.floor(members.length / 2) + 1,
  };
}
