import { idOf } from "../../events/address.ts";
import type { Json } from "../../events/json.ts";
import { isEnding } from "../../events/run.ts";
import type { RequestRow } from "../projections/requests.ts";
import type { RunRow } from "../projections/runs.ts";

export type RunStatus = RunRow["status"] | "interrupted";

/** `run` is the one that waits, which may be a child. */
export type Wait = {
  id: string;
  run: string;
} /** `scope` is what an answer of "always" would cover, where that is offered. */ & (
  | { kind: "approval"; tool: string; input: Json; reason: string; scope?: string }
  | { kind: "unknown"; tool: string; input: Json }
  | { kind: "timer" | "cooldown"; until: string; reason: string }
  /** Dollars. `run` is the one whose cap it is. `lost` is the part of `counted` for calls that were cut off. */
  | { kind: "budget"; maxCost: number; counted: number; lost: number; needs: number }
  /** `needs` is what to give `troupe host --actors`. */
  | { kind: "host"; needs: string }
);

/** Where a run stands, with all its children. */
export interface RunSummary {
  id: string;
  status: RunStatus;
  output: Json;
  /** Why it failed, was rejected or is quarantined. */
  error: string | null;
  errorCode: string | null;
  waiting: Wait[];
  /** Tokens, and dollars. `cost` is null if the price of any reply is unknown. */
  usage: { input: number; output: number; cost: number | null };
  /** Its own cap in dollars, if it has one. */
  maxCost: number | null;
  warnings: string[];
  kind: string;
  /** The agent or workflow, or else the kind. */
  name: string;
  /** The start of its goal or task. */
  task: string | null;
  startedAt: string;
  endedAt: string | null;
}

/** Whether a tree has work to do now, and if so whether a live process has any of it. */
export type Activity = "still" | "driven" | "abandoned";

export function hasEnded({ status }: { status: unknown }): boolean {
  return isEnding(status);
}

export type Question = Extract<Wait, { kind: "approval" | "unknown" | "budget" }>;

export function needsPerson(wait: Wait): wait is Question {
  return wait.kind === "approval" || wait.kind === "unknown" || wait.kind === "budget";
}

/** A tree's work just now, and the hosts that some of it lacks. */
export interface Work {
  activity: Activity;
  lacking: Wait[];
}

export function summarise(
  run: RunRow,
  tree: RunRow[],
  requests: RequestRow[],
  { activity, lacking }: Work,
): RunSummary {
  const stuck = hasEnded(run) ? undefined : tree.find(({ status }) => status === "quarantined");
  const waiting = hasEnded(run)
    ? []
    : [...requests.map(waitFor), ...shortfallsIn(tree), ...tree.flatMap(timerOf), ...lacking];
  const { error } = stuck ?? run;

  return {
    id: idOf(run.id),
    status: stuck ? "quarantined" : statusOf(run, waiting, activity),
    output: run.output,
    error: stuck ? `"${idOf(stuck.id)}" is quarantined: ${error?.message}.` : (error?.message ?? null),
    errorCode: error?.code ?? null,
    waiting,
    usage: usageOf(tree),
    maxCost: run.max_cost,
    warnings: [...new Set(tree.flatMap(({ warnings }) => warnings))],
    kind: run.kind,
    name: run.agent,
    task: run.task,
    startedAt: timeOf(run.started_at),
    endedAt: run.ended_at === null ? null : timeOf(run.ended_at),
  };
}

function statusOf(run: RunRow, waiting: Wait[], activity: Activity): RunStatus {
  if (hasEnded(run) || run.status === "cancelling") return run.status;
  if (activity === "abandoned") return "interrupted";
  return activity === "still" && waiting.length > 0 ? "waiting" : "running";
}

function waitFor({ request: id, run: stream, kind, tool, input, reason, scope }: RequestRow): Wait {
  const run = idOf(stream);

  if (kind === "unknown") return { id, kind, tool, input, run };
  return { id, kind, tool, input, run, reason: reason ?? "", ...(scope !== null && { scope }) };
}

/** One for each cap, however many agents wait on it. */
function shortfallsIn(tree: RunRow[]): Wait[] {
  const waits = new Map<string, Wait & { counted: number }>();
  const dollars = (amount: number): number => Number(amount.toFixed(8));

  for (const { root, shortfall } of tree) {
    if (!shortfall) continue;

    const { account, cap, counted, lost, needs } = shortfall;
    const run = idOf(root + account);
    if (counted < (waits.get(run)?.counted ?? 0)) continue;

    waits.set(run, {
      id: run,
      kind: "budget",
      run,
      maxCost: cap,
      counted: dollars(counted),
      lost: dollars(lost),
      needs: dollars(needs),
    });
  }
  return [...waits.values()];
}

function timerOf({ id, retry }: RunRow): Wait[] {
  if (!retry) return [];

  const { until, reason, isCooldown } = retry;
  return [{ id: idOf(id), kind: isCooldown ? "cooldown" : "timer", until: timeOf(until), run: idOf(id), reason }];
}

function usageOf(tree: RunRow[]): RunSummary["usage"] {
  const sum = (pick: (run: RunRow) => number): number => tree.reduce((total, run) => total + pick(run), 0);
  const cost = tree.some((run) => run.cost === null) ? null : Number(sum((run) => run.cost ?? 0).toFixed(8));

  return { input: sum((run) => run.input_tokens), output: sum((run) => run.output_tokens), cost };
}

function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}
