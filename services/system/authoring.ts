// All that a plugin needs. Plugins get this as "troupe", whether or not their folder has it installed.
export { assign, createMachine, setup } from "xstate";
export { z } from "zod";
export { callTool } from "../../actors/calls/call-tool.ts";
export { type Actor, type Behaviour, defineActor, type Refusal, refuse } from "../../actors/define.ts";
export {
  type CallEffect,
  type ChildEffect,
  type Effect,
  type Effects,
  each,
  type Moment,
  type SendEffect,
  type TimerEffect,
} from "../../actors/effects.ts";
export { Table } from "../../actors/table.ts";
export type { Outcome } from "../../commands/letter.ts";
export type { ModelRequest } from "../../commands/model.ts";
export { Problem, type ProblemCode } from "../../commands/problem.ts";
export type { Commit, Logged } from "../../events/commit.ts";
export type { Envelope } from "../../events/envelope.ts";
export type { Json } from "../../events/json.ts";
export { type EventOf, versioned } from "../../events/schemas.ts";
export type { Cluster, ClusterOptions } from "../../infra/cluster/port.ts";
export {
  type Appended,
  type Blobs,
  Erased,
  type Log,
  type Notice,
  type ReadOptions,
  type Tombstone,
} from "../../infra/log/port.ts";
export { NoAnswer } from "../../infra/toolsets/port.ts";
export { type Agent, type AgentOptions, defineAgent } from "../project/agents.ts";
export { defineWorkflow, type WorkflowOptions } from "../project/builder/define-workflow.ts";
export type { Flow, Workflow } from "../project/builder/flow.ts";
export type { Given, Later, Ref } from "../project/builder/ref.ts";
export {
  type AdapterOptions,
  defineAdapter,
  defineMetricSink,
  type Metric,
  type MetricSinkOptions,
} from "../project/plugins/extensions.ts";
export type { Definition } from "../project/plugins/plugins.ts";
export {
  defineProjection,
  type ProjectionOptions,
  type ProjectionTable,
} from "../project/plugins/projections.ts";
export {
  defineProvider,
  type EmbedContext,
  type GenerateContext,
  type Generated,
  type ProviderOptions,
} from "../project/providers.ts";
export {
  type Approval,
  defineTool,
  type Tool,
  type ToolContext,
  type ToolOptions,
  type UndoContext,
} from "../tools/define.ts";
