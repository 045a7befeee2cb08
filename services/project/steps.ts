// One step of a workflow: whether its keys make sense together, and what a run keeps of it.
import { isOneValue } from "../../actors/templates/template.ts";
import { suggest } from "../../commands/suggestion.ts";
import type { Flaw } from "../../commands/validation.ts";
import type { DebateDefinition, ToolDefinition } from "../../events/definitions.ts";
import { Duration } from "../../events/duration.ts";
import type { Step } from "../../events/steps.ts";
import type { DraftAgent } from "../prompts/prompt.ts";
import { modelsIn } from "./fields.ts";
import type { Registry } from "./registry.ts";
import type { Settings } from "./settings.ts";
import type { StepFields } from "./workflow-file.ts";

const FIRST_WAIT = 1000;

/** Each kind of step, and the keys that it takes besides those that any may have. */
const KINDS = {
  tool: ["with", "retry", "timeout", "diagnose"],
  agent: ["task", "retry", "timeout", "diagnose"],
  workflow: ["with", "retry", "timeout"],
  approval: ["with", "role", "timeout"],
  sleep: [],
  debate: ["members", "options", "rounds", "quorum", "retry", "timeout"],
} satisfies Partial<Record<keyof StepFields, (keyof StepFields)[]>>;
const OF_ANY = ["needs", "if", "for_each", "optional"];

type Kind = keyof typeof KINDS;

export interface Surroundings {
  settings: Settings;
  tools: Registry<ToolDefinition>;
  agents: Registry<DraftAgent>;
}

/** A flaw's path starts at the step. */
export function stepFlaw(id: string, fields: StepFields, around: Surroundings): Flaw | undefined {
  const [kind, other] = kindsOf(fields);
  if (!kind || other) {
    const message = `step "${id}" needs exactly one of: ${Object.keys(KINDS).join(", ")}.`;
    return { path: other ? [other] : [], message };
  }

  const takes: string[] = KINDS[kind];
  const stray = Object.keys(fields).find((key) => key !== kind && !takes.includes(key) && !OF_ANY.includes(key));
  if (stray) {
    const advice = takes.length > 0 ? ` It takes: ${takes.join(", ")}.` : "";
    return { path: [stray], message: `step "${id}" has "${kind}", which does not go with "${stray}".${advice}` };
  }

  return controlFlaw(id, fields) ?? FLAWS[kind](id, fields, around);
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

export function isTemplate(text: string): boolean {
  return text.includes("{{") || text.includes("{%");
}

function kindsOf(fields: StepFields): Kind[] {
  return (Object.keys(KINDS) as Kind[]).filter((kind) => fields[kind] !== undefined);
}

/** The braces may be left out. Plain text would always be true. */
function conditionOf({ if: given }: StepFields): string | undefined {
  const condition = given?.toString().trim();
  return condition === undefined || isTemplate(condition) ? condition : `{{ ${condition} }}`;
}

function controlFlaw(id: string, fields: StepFields): Flaw | undefined {
  const { for_each: items } = fields;
  const condition = conditionOf(fields);

  if (condition !== undefined && !isOneValue(condition)) {
    return { path: ["if"], message: `the "if" of step "${id}" must be one expression, such as "{{ input.n > 3 }}".` };
  }
  if (items !== undefined && !Array.isArray(items) && !(typeof items === "string" && isOneValue(items))) {
    return { path: ["for_each"], message: `"for_each" of step "${id}" must be a list, or one {{ … }} that gives one.` };
  }
  if (fields.timeout === 0) return { path: ["timeout"], message: `the "timeout" of step "${id}" must be more than 0.` };
}

const FLAWS: Record<Kind, (id: string, fields: StepFields, around: Surroundings) => Flaw | undefined> = {
  tool: (_id, { tool = "" }, { tools }) => missing(tools, tool, ["tool"]),

  agent(id, { agent = "", task }, { agents }) {
    if (!task?.trim()) return { path: ["task"], message: `step "${id}" runs an agent, which needs a "task".` };
    return isTemplate(agent) ? undefined : missing(agents, agent, ["agent"]);
  },

  // It is checked when all the workflows have been read.
  workflow: () => undefined,

  approval(_id, { role }, { settings: { roles } }) {
    if (role === undefined || Object.hasOwn(roles, role)) return undefined;

    const advice = suggest(role, Object.keys(roles)) || ' Say who has it under "roles" in troupe.yaml.';
    return { path: ["role"], message: `there is no role "${role}", so nobody could answer.${advice}` };
  },

  sleep(id, { sleep = "" }) {
    if (isTemplate(sleep) || Duration.safeParse(sleep).success) return undefined;
    return { path: ["sleep"], message: `step "${id}" must sleep for a time with its unit, such as 30s, 10m or 2d.` };
  },

  debate: debateFlaw,
};

function debateFlaw(id: string, fields: StepFields, { agents }: Surroundings): Flaw | undefined {
  const { members, quorum = 0, options } = fields;
  if (!members) return { path: ["members"], message: `step "${id}" is a debate, which needs "members".` };

  if (quorum > members.length) {
    return { path: ["quorum"], message: `step "${id}" has a quorum of ${quorum}, and only ${members.length} members.` };
  }

  const names = members.map(({ agent, name = agent }) => name);
  const twice = names.findIndex((name, index) => names.indexOf(name) < index);
  if (twice >= 0) {
    return { path: ["members", twice], message: `two members are called "${names[twice]}". Give each a "name".` };
  }

  const vetoer = options === undefined ? -1 : members.findIndex(({ veto }) => veto);
  if (vetoer >= 0) return { path: ["members", vetoer], message: "an election has no proposal to veto." };

  return members.map(({ agent }, index) => missing(agents, agent, ["members", index])).find(Boolean);
}

function missing(registry: Registry<unknown>, name: string, path: Flaw["path"]): Flaw | undefined {
  return registry.has(name) ? undefined : { path, message: registry.missing(name).message };
}

/** A member may look things up, but does nothing while it only has an opinion to give. */
function panelOf({ members = [], rounds, quorum }: StepFields, { agents, settings }: Surroundings): DebateDefinition {
  return {
    members: members.map(({ agent: named, name = named, model, veto: hasVeto = false }) => {
      const agent = agents.get(named);
      const tools = agent.tools.filter(({ readOnly }) => readOnly);
      const models = model ? modelsIn(model) : agent.models;
      const optional = agent.optional?.filter((each) => tools.some((tool) => tool.name === each));

      return { name, hasVeto, agent: { ...agent, models, tools, optional, agents: undefined, until: undefined } };
    }),
    rounds: rounds ?? settings.limits.rounds,
    quorum: quorum ?? Math.floor(members.length / 2) + 1,
  };
}
