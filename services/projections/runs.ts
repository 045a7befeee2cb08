import { parentOf, pathOf, rootOf } from "../../events/address.ts";
import type { BudgetEvent, Shortfall } from "../../events/budget.ts";
import { requestsOpenedBy } from "../../events/call.ts";
import { type Logged, versionBefore } from "../../events/commit.ts";
import type { Finding } from "../../events/diagnosis.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { Failure } from "../../events/failure.ts";
import type { Json } from "../../events/json.ts";
import type { Decision } from "../../events/plan.ts";
import type { Worktree } from "../../events/round.ts";
import { type Ending, isEnding, type Policy } from "../../events/run.ts";
import type { BareRunEvent } from "../../events/run-event.ts";
import type { TableShape } from "../../infra/views/port.ts";
import { onlyFor, type RowFold } from "./projection.ts";
import { runEventsOf } from "./run-events.ts";
import { warningsIn } from "./warnings.ts";

const MOST_TASK_CHARACTERS = 2000;
const MOST_ERRORS = 20;
const MOST_WARNINGS = 50;
const PAID = ["agent.replied", "agent.compacted"];

/** One run of any kind. Its counts are its own, without its children's. */
export interface RunRow {
  id: string;
  root: string;
  /** The run that started it. Null if it was started from outside, or by another kind of actor. */
  parent: string | null;
  kind: string;
  /** The name of the agent or workflow, or else the kind. */
  agent: string;
  task: string | null;
  subject: string | null;
  /** The run that its tree was forked from, and the event. */
  fork_of: string | null;
  fork_at: number | null;
  /** How much of it a fork copied from its original. */
  copied: "part" | "whole" | null;
  status: "running" | "waiting" | "cancelling" | "quarantined" | Ending["status"];
  output: Json;
  error: Failure | null;
  /** The latest failures of its calls, steps and plans, whether or not it got over them. */
  errors: Failure[];
  /** How often it asked for each, by name. */
  tools: Record<string, number>;
  sub_agents: Record<string, number>;
  decision: Decision | null;
  input_tokens: number;
  output_tokens: number;
  /** Dollars, or null if the price of any of its replies is unknown. */
  cost: number | null;
  open_requests: number;
  open_pauses: number;
  /** Of a diagnosis. */
  findings: Finding[];
  /** Of a goal. */
  lessons: string[];
  /** Where an agent with `until` works, if it has a place of its own. */
  worktree: Worktree | null;
  /** Its own cap, if it has one. */
  max_cost: number | null;
  /** The cap that it has reached, which may be that of a run above it. */
  shortfall: Shortfall | null;
  /** When a model is next tried, and why not before. */
  retry: { until: number; reason: string; isCooldown: boolean } | null;
  warnings: string[];
  position: string;
  started_at: number;
  ended_at: number | null;
  duration_ms: number | null;
}

export const RUNS: TableShape<RunRow> = {
  name: "runs",
  columns: {
    root: "text",
    parent: "text",
    kind: "text",
    agent: "text",
    task: "text",
    subject: "text",
    fork_of: "text",
    fork_at: "integer",
    copied: "text",
    status: "text",
    output: "json",
    error: "json",
    errors: "json",
    tools: "json",
    sub_agents: "json",
    decision: "json",
    input_tokens: "integer",
    output_tokens: "integer",
    cost: "real",
    open_requests: "integer",
    open_pauses: "integer",
    findings: "json",
    lessons: "json",
    worktree: "json",
    max_cost: "real",
    shortfall: "json",
    retry: "json",
    warnings: "json",
    position: "text",
    started_at: "integer",
    ended_at: "integer",
    duration_ms: "integer",
  },
  indexes: [
    ["root", "status"],
    ["parent", "position"],
    ["agent", "kind", "status", "position"],
    ["subject", "parent", "position"],
    ["status", "parent", "position"],
    ["kind", "parent", "position"],
    ["agent", "parent", "position"],
    ["parent", "started_at", "position"],
    ["parent", "ended_at", "position"],
  ],
};

export const foldRuns: RowFold = async (commit, rows) => {
  const events = runEventsOf(commit);
  if (events.length === 0) return;

  // Looking for a row that cannot be there would cost a trip to the database for every run.
  const known = versionBefore(commit) === 0 ? undefined : await rows.get(RUNS, commit.stream);
  const above = known ? undefined : parentOf(commit.stream);
  const parent = above === undefined ? undefined : await rows.get(RUNS, above);
  const run = known ?? newRun(commit, parent?.id ?? null);

  for (const event of events) {
    // A fork has not paid for what it copied.
    if (!commit.copyOf || !PAID.includes(event.type)) Object.assign(run, changeBy(event, run));
    run.open_requests += requestsOpenedBy(event);
    for (const warning of warningsIn(event))
      run.warnings = [...new Set([...run.warnings, warning])].slice(0, MOST_WARNINGS);
  }
  Object.assign(run, standing(run, commit));
  if (commit.copyOf) run.copied = run.ended_at === null ? "part" : "whole";
  rows.put(RUNS, run);

  if (parent) rows.put(RUNS, { ...parent, sub_agents: counted(parent.sub_agents, run.agent) });
};

const isOfBudget = ({ type }: BareEvent): boolean => type === "budget.changed" || type === "budget.settled";

/** Vectors are bought under their call's own name, and no run's events hold their cost. It counts as the root's. */
export const foldBudgets: RowFold = onlyFor(isOfBudget, async ({ stream, kind, events, copyOf }, rows) => {
  for (const { type, data } of kind === "budget" ? (events as BudgetEvent[]) : []) {
    const run = type === "budget.changed" && (await rows.get(RUNS, rootOf(stream) + data.account));
    if (run) rows.put(RUNS, { ...run, max_cost: data.cap });

    const isBought = type === "budget.settled" && data.agent === data.call && !copyOf;
    const root = isBought && (await rows.get(RUNS, rootOf(stream)));
    if (root && root.cost !== null) rows.put(RUNS, { ...root, cost: root.cost + data.cost });
  }
});

function newRun({ stream, kind, origin, position, at }: Logged<BareEvent>, parent: string | null): RunRow {
  return {
    id: stream,
    root: rootOf(stream),
    parent,
    kind,
    agent: kind,
    task: null,
    subject: origin?.subject ?? null,
    fork_of: origin?.fork?.of ?? null,
    fork_at: origin?.fork?.at ?? null,
    copied: null,
    status: "running",
    output: null,
    error: null,
    errors: [],
    tools: {},
    sub_agents: {},
    decision: null,
    input_tokens: 0,
    output_tokens: 0,
    cost: 0,
    open_requests: 0,
    open_pauses: 0,
    findings: [],
    lessons: [],
    worktree: null,
    max_cost: null,
    shortfall: null,
    retry: null,
    warnings: [],
    position,
    started_at: Math.max(at, origin?.fork?.madeAt ?? 0),
    ended_at: null,
    duration_ms: null,
  };
}

function changeBy({ type, data }: BareRunEvent, run: RunRow): Partial<RunRow> {
  const noted = (error: Failure): Partial<RunRow> => ({ errors: [...run.errors, error].slice(-MOST_ERRORS) });
  const capIn = ({ caps }: Policy): number | null =>
    caps?.find(({ account }) => account === pathOf(run.id))?.cap ?? null;

  switch (type) {
    case "agent.started":
      return { agent: data.agent, max_cost: capIn(data.policy) };
    case "workflow.started":
      return { agent: data.workflow, max_cost: capIn(data.policy) };
    case "orchestrator.started":
      return { task: data.goal.slice(0, MOST_TASK_CHARACTERS), max_cost: capIn(data.policy) };
    case "conversation.started":
      return { task: data.message.slice(0, MOST_TASK_CHARACTERS), max_cost: capIn(data.policy) };
    case "undo.started":
      return { task: data.run };
    case "debate.started":
      return { task: data.goal.slice(0, MOST_TASK_CHARACTERS) };
    case "agent.message.received":
      return { task: run.task ?? data.text.slice(0, MOST_TASK_CHARACTERS) };

    case "agent.replied":
    case "agent.compacted":
      return {
        input_tokens: run.input_tokens + data.usage.input,
        output_tokens: run.output_tokens + data.usage.output,
        cost: run.cost === null || data.cost === null ? null : run.cost + data.cost,
      };
    case "agent.retry.scheduled":
      return { retry: { until: data.until, reason: data.error.message, isCooldown: data.isCooldown }, shortfall: null };
    case "agent.budget.reached":
      return { shortfall: data };
    case "agent.retry.due":
    case "agent.retry.started":
    case "agent.compaction.started":
    case "agent.funded":
    case "cancel.requested":
      return { retry: null, shortfall: null };

    case "agent.tool.requested":
    case "workflow.step.started":
    case "diagnosis.try.started":
      return data.tool === undefined ? {} : { tools: counted(run.tools, data.tool) };
    case "agent.model.failed":
    case "agent.tool.failed":
    case "workflow.try.failed":
    case "workflow.step.bypassed":
    case "workflow.step.failed":
    case "diagnosis.requested":
    case "undo.call.failed":
    case "debate.member.failed":
    case "orchestrator.plan.abandoned":
      return noted(data.error);
    case "orchestrator.decided":
      return { decision: data };
    case "orchestrator.learned":
      return { lessons: data.lessons };
    case "diagnosis.made":
      return { findings: [...run.findings, data] };
    case "agent.loop.prepared":
      return { worktree: data.worktree ?? null };

    case "workflow.step.paused":
      return { open_pauses: run.open_pauses + 1 };
    case "workflow.step.woke":
      return { open_pauses: run.open_pauses - 1 };

    case "actor.quarantined":
      return { status: "quarantined", error: { code: "quarantined", message: data.reason } };
    case "actor.released":
      return { status: "running", error: null };
    default:
      return {};
  }
}

/** A run's last event holds the output or the error. */
function standing(run: RunRow, { state, events, at }: Logged<BareEvent>): Partial<RunRow> {
  if (isEnding(state)) {
    const { output = null, error = null } = (events.at(-1)?.data ?? {}) as Partial<Ending>;
    // A fork's copies are older than it is.
    const end = Math.max(at, run.started_at);
    return { status: state, output, error, ended_at: end, duration_ms: end - run.started_at };
  }

  if (run.status === "quarantined") return {};
  if (state === "cancelling") return { status: "cancelling" };
  return { status: run.open_requests + run.open_pauses > 0 || run.retry || run.shortfall ? "waiting" : "running" };
}

function counted(counts: Record<string, number>, name: string): Record<string, number> {
  return { ...counts, [name]: (Object.hasOwn(counts, name) ? (counts[name] ?? 0) : 0) + 1 };
}
