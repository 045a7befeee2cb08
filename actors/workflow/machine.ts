import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { AgentStep, WorkflowDefinition } from "../../events/definitions.ts";
import type { Failure } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { Policy } from "../../events/run.ts";
import type { EventOf } from "../../events/schemas.ts";
import type { workflowEvents } from "../../events/workflow.ts";
import { ENDED, passEnding } from "../runs/lifecycle.ts";
import { Table } from "../table.ts";
import { foldCall, newCall, type ToolCall } from "../tool-calls/state.ts";
import { begin, finish, type Progress, progressOf } from "./progress.ts";

export interface Workflow {
  definition: WorkflowDefinition;
  input: Json;
  policy: Policy;
  progress: Progress;
  /** The running tool steps, and the running agent steps. */
  calls: Table<ToolCall>;
  children: Table<AgentStep>;
  /** The first step that failed. */
  failure?: Failure;
  /** What failed steps had done by then. */
  deeds: Json[];
}

export type WorkflowState = SnapshotFrom<typeof machine>;

export const machine = createMachine({
  id: "workflow",
  types: {} as { context: Workflow; events: EventOf<typeof workflowEvents> },
  context: {
    definition: { name: "", isPlan: false, concurrency: 0, steps: [], tools: [], agents: [] },
    input: null,
    policy: { allow: [] },
    progress: progressOf([]),
    deeds: [],
    calls: Table.empty<ToolCall>(),
    children: Table.empty<AgentStep>(),
  },

  initial: "idle",
  states: {
    idle: {
      on: {
        "workflow.started": {
          target: "running",
          actions: assign(({ event: { data } }) => ({
            definition: data.definition,
            input: data.input,
            policy: data.policy,
            progress: progressOf(data.definition.steps),
          })),
        },
      },
    },

    running: {
      on: {
        "workflow.step.started": { actions: assign(({ context, event }) => started(context, event.data.step)) },
        "workflow.step.failed": {
          target: "failing",
          actions: assign(({ context, event: { data } }) => ({
            ...failed(context, data),
            failure: { ...data.error, message: `Step "${data.step}" failed: ${data.error.message}` },
          })),
        },
      },
    },

    /** No step starts, and those that are running finish. */
    failing: {},
    /** No step starts, and those that are running are told to stop. */
    cancelling: {},

    completed: ENDED,
    failed: ENDED,
    cancelled: ENDED,
  },

  on: {
    "workflow.step.completed": {
      actions: assign(({ context, event: { data } }) => ({
        ...ended(context, data.step),
        progress: finish(context.progress, data.step, data.output),
      })),
    },
    "workflow.step.failed": { actions: assign(({ context, event }) => failed(context, event.data)) },
    "approval.*": { actions: assign(({ context, event }) => ({ calls: foldCall(context.calls, event) })) },
    "outcome.*": { actions: assign(({ context, event }) => ({ calls: foldCall(context.calls, event) })) },
    "cancel.requested": ".cancelling",
    "workflow.completed": ".completed",
    "workflow.failed": ".failed",
    "workflow.cancelled": ".cancelled",
  },

  output: passEnding,
});

function started({ definition, progress, calls, children }: Workflow, id: string): Partial<Workflow> {
  const step = progress.steps.get(id);
  if (!step) throw new Error(`there is no step "${id}"`);
  if ("agent" in step) return { progress: begin(progress, id), children: children.set(id, step) };

  const tool = definition.tools.find(({ name }) => name === step.tool);
  if (!tool) throw new Error(`there is no tool "${step.tool}"`);
  return { progress: begin(progress, id), calls: calls.set(id, newCall(tool)) };
}

function ended({ calls, children }: Workflow, id: string): Partial<Workflow> {
  return { calls: calls.set(id, undefined), children: children.set(id, undefined) };
}

function failed(workflow: Workflow, { step, output }: { step: string; output?: Json }): Partial<Workflow> {
  return { ...ended(workflow, step), deeds: workflow.deeds.concat(output ?? []) };
}
