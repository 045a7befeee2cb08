import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { OrchestratorDefinition, ToolDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import type { JsonObject } from "../../events/json.ts";
import type { Memory } from "../../events/memory.ts";
import type { Conclusion, orchestratorEvents, Remains } from "../../events/orchestrator.ts";
import type { Decision, Opinion, Plan } from "../../events/plan.ts";
import type { Deed, Policy } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import { isRefusal } from "../runs/setbacks.ts";

/** Each stage is the work of one child. */
export type Stage = "plan" | "generate" | "review" | "debate" | "execute" | "answer" | "learn";

export interface Mission {
  goal: string;
  definition: OrchestratorDefinition;
  policy: Policy;
}

export interface Orchestrator {
  mission?: Mission;
  stage?: Stage;
  /** Counts the plans, from 1. */
  attempt: number;
  plan?: Plan;
  review?: Opinion;
  /** The tools that plans have lacked, and why any of them was not made. */
  needs: { need: string; failure?: string }[];
  /** A person has turned a plugin down, so no more are offered. */
  isPluginRefused?: boolean;
  /** The result of every step that has finished, under any plan. */
  outputs: JsonObject;
  /** Why each earlier plan was abandoned. */
  setbacks: Failure[];
  /** What has been done: by earlier tries of its parent, and then by its own plans. */
  deeds: Deed[];
  /** What the user has said since the goal, and how many of those the child of this stage has. */
  messages: string[];
  told: number;
  /** That child had ended when one of them reached it. */
  wasTooLate: boolean;
  /** How many answers were withheld, because a message had crossed them. */
  withheld: number;
  /** What it recalled of similar goals, and what it will be remembered by. */
  memories: Memory[];
  objections: string[];
  decisions: Decision[];
  findings: string[];
  conclusion?: Conclusion;
  lessons?: string[];
}

export type OrchestratorState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "orchestrator",
  types: {} as { context: Orchestrator; events: EventOf<typeof orchestratorEvents> },
  context: {
    attempt: 0,
    needs: [],
    outputs: {},
    setbacks: [],
    deeds: [],
    messages: [],
    told: 0,
    wasTooLate: false,
    withheld: 0,
    memories: [],
    objections: [],
    decisions: [],
    findings: [],
  },

  initial: "idle",
  states: {
    idle: {
      on: { "orchestrator.started": { target: "recalling", actions: assign(({ event }) => begin(event.data)) } },
    },

    recalling: {
      always: { guard: ({ context }) => !context.mission?.definition.learner, target: "planning" },
      on: {
        "orchestrator.recalled": {
          target: "planning",
          actions: assign({ memories: ({ event }) => event.data.memories }),
        },
      },
    },

    planning: {
      entry: assign(({ context }) => ({ ...enter("plan", context), attempt: context.attempt + 1 })),
      on: {
        "orchestrator.planned": { target: "reviewing", actions: assign({ plan: ({ event }) => event.data.plan }) },
        "orchestrator.tool.lacked": {
          target: "generating",
          actions: assign({ needs: ({ context, event }) => [...context.needs, event.data] }),
        },
      },
    },

    generating: {
      entry: assign(({ context }) => enter("generate", context)),
      on: {
        "orchestrator.tool.generated": {
          target: "equipping",
          actions: assign(({ context, event }) => generated(context, event.data.error)),
        },
      },
    },

    /** It is the workspace that says which tools there are now, and not the model. */
    equipping: {
      on: {
        "orchestrator.equipped": {
          target: "planning",
          actions: assign(({ context, event }) => equipped(context.mission as Mission, event.data.tools)),
        },
      },
    },

    reviewing: {
      entry: assign(({ context }) => enter("review", context)),
      on: {
        "orchestrator.reviewed": {
          actions: assign(({ context: { objections }, event: { data } }) => ({
            review: data.opinion,
            objections: data.opinion.approve ? objections : [...objections, data.opinion.reason],
          })),
        },
        "orchestrator.debate.opened": "debating",
      },
    },

    debating: { entry: assign(({ context }) => enter("debate", context)) },

    executing: {
      entry: assign(({ context }) => enter("execute", context)),
      on: {
        "orchestrator.plan.completed": {
          target: "answering",
          actions: assign(({ context, event }) => keep(context, event.data)),
        },
        "orchestrator.plan.abandoned": {
          target: "planning",
          actions: assign(({ context, event }) => ({
            ...keep(context, event.data),
            setbacks: [...context.setbacks, event.data.error],
          })),
        },
      },
    },

    answering: {
      entry: assign(({ context }) => enter("answer", context)),
      on: {
        "orchestrator.answer.withheld": {
          target: "answering",
          reenter: true,
          actions: assign({ withheld: ({ context }) => context.withheld + 1 }),
        },
      },
    },

    /** The work has ended, well or badly. */
    learning: {
      entry: assign(({ context }) => enter("learn", context)),
      on: {
        "orchestrator.learned": { target: "storing", actions: assign({ lessons: ({ event }) => event.data.lessons }) },
      },
    },

    storing: { entry: assign({ stage: undefined }) },

    cancelling: {},

    completed: ENDED,
    rejected: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "orchestrator.decided": [
      {
        guard: ({ event }) => event.data.approved,
        target: ".executing",
        actions: assign(({ context, event }) => decided(context, event.data)),
      },
      { actions: assign(({ context, event }) => decided(context, event.data)) },
    ],
    "orchestrator.concluded": {
      target: ".learning",
      actions: assign(({ context, event: { data } }) => ({
        conclusion: data,
        findings: context.findings.concat(data.findings ?? []),
      })),
    },
    "message.queued": { actions: assign({ messages: ({ context, event }) => [...context.messages, event.data.text] }) },
    "child.told": {
      actions: assign(({ context, event }) => ({ told: context.told + 1, wasTooLate: event.data.isTooLate === true })),
    },
    "cancel.requested": ".cancelling",
    "orchestrator.completed": ".completed",
    "orchestrator.rejected": ".rejected",
    "orchestrator.failed": ".failed",
    "orchestrator.cancelled": ".cancelled",
  },

  output: passEnding,
});

function begin(mission: Mission): Partial<Orchestrator> {
  return { mission, messages: mission.policy.messages ?? [], deeds: mission.policy.deeds ?? [] };
}

function generated({ needs }: Orchestrator, error: Failure | undefined): Partial<Orchestrator> {
  const latest = needs.slice(-1).map(({ need }) => ({ need, failure: error?.message }));
  return { stage: undefined, needs: [...needs.slice(0, -1), ...latest], isPluginRefused: error && isRefusal(error) };
}

function equipped({ definition, ...mission }: Mission, tools: ToolDefinition[]): Partial<Orchestrator> {
  const worker = { ...definition.worker, tools: [...definition.worker.tools, ...tools] };
  return { mission: { ...mission, definition: { ...definition, worker } } };
}

function decided({ decisions }: Orchestrator, decision: Decision): Partial<Orchestrator> {
  return { plan: decision.plan, decisions: [...decisions, decision] };
}

function keep({ outputs, deeds, findings }: Orchestrator, done: Remains): Partial<Orchestrator> {
  return {
    outputs: { ...outputs, ...done.outputs },
    deeds: [...deeds, ...done.deeds],
    findings: [...findings, ...(done.findings ?? [])],
  };
}

function enter(stage: Stage, { messages }: Orchestrator): Partial<Orchestrator> {
  return { stage, told: messages.length, wasTooLate: false };
}
