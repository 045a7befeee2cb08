import { z } from "zod";
import { idOf } from "../../events/address.ts";
import { Finding } from "../../events/diagnosis.ts";
import { Json } from "../../events/json.ts";
import { Worktree } from "../../events/round.ts";
import { Ending, isEnding } from "../../events/run.ts";
import type { RunRow } from "../projections/runs.ts";
import { budgetWait, pauseWait, timeOf, Wait } from "./waits.ts";

export const RunStatus = z.enum([
  "running",
  "waiting",
  "interrupted",
  "cancelling",
  "quarantined",
  ...Ending.shape.status.options,
]);
export type RunStatus = z.infer<typeof RunStatus>;

export const RunSummary = z
  .object({
    id: z.string(),
    status: RunStatus,
    output: Json,
    error: z.string().nullable().describe("Why it failed, was rejected or is quarantined."),
    errorCode: z.string().nullable(),
    waiting: z.array(Wait),
    usage: z
      .object({ input: z.number(), output: z.number(), cost: z.number().nullable() })
      .describe("Tokens, and dollars. `cost` is null if the price of any reply is unknown."),
    maxCost: z.number().nullable().describe("Its own cap in dollars, if it has one."),
    warnings: z.array(z.string()),
    findings: z
      .array(Finding.extend({ run: z.string() }))
      .describe("What diagnoses made of work that kept failing. `run` is the diagnosis."),
    worktrees: z.array(Worktree).describe("Where agents with `until` have worked, if not in the project's folder."),
    hosts: z.array(z.string()).describe("In a cluster, the hosts that have its calls in hand."),
    kind: z.string(),
    name: z.string().describe("The agent or workflow, or else the kind."),
    task: z.string().nullable().describe("The start of its goal or task."),
    forkOf: z
      .object({ run: z.string(), at: z.int() })
      .optional()
      .describe("The run that it was forked from, and the last event that they share."),
    startedAt: z.string(),
    endedAt: z.string().nullable(),
  })
  .describe("Where a run stands, with all its children.");
export type RunSummary = z.infer<typeof RunSummary>;

/** Whether a tree has work to do now, and if so whether a live process has any of it. */
export type Activity = "still" | "driven" | "abandoned";

export function hasEnded({ status }: { status: unknown }): boolean {
  return isEnding(status);
}

/** A tree's work just now, and the hosts that some of it lacks. */
export interface Work {
  activity: Activity;
  lacking: Wait[];
  /** Those of a cluster that have some of it. */
  hosts?: string[];
}

export function summarise(run: RunRow, tree: RunRow[], open: Wait[], work: Work): RunSummary {
  const { activity, lacking, hosts = [] } = work;
  const stuck = hasEnded(run) ? undefined : tree.find(({ status }) => status === "quarantined");
  const waiting = hasEnded(run) ? [] : [...open, ...shortfallsIn(tree), ...tree.flatMap(timerOf), ...lacking];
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
    findings: tree.flatMap(({ id, findings }) => findings.map((finding) => ({ run: idOf(id), ...finding }))),
    worktrees: tree.flatMap(({ worktree }) => worktree ?? []),
    hosts,
    kind: run.kind,
    name: run.agent,
    task: run.task,
    forkOf: run.fork_of === null ? undefined : { run: idOf(run.fork_of), at: run.fork_at ?? 0 },
    startedAt: timeOf(run.started_at),
    endedAt: run.ended_at === null ? null : timeOf(run.ended_at),
  };
}

function statusOf(run: RunRow, waiting: Wait[], activity: Activity): RunStatus {
  if (hasEnded(run) || run.status === "cancelling") return run.status;
  if (activity === "abandoned") return "interrupted";
  return activity === "still" && waiting.length > 0 ? "waiting" : "running";
}

/** One for each cap, however many agents wait on it. */
function shortfallsIn(tree: RunRow[]): Wait[] {
  const waits = tree.flatMap(({ root, shortfall }) => (shortfall ? [budgetWait(root, shortfall)] : []));
  return [...new Map(waits.sort((a, b) => a.counted - b.counted).map((wait) => [wait.run, wait])).values()];
}

function timerOf({ id, retry }: RunRow): Wait[] {
  return retry ? [pauseWait({ ...retry, id, run: id, kind: retry.isCooldown ? "cooldown" : "timer" })] : [];
}

function usageOf(tree: RunRow[]): RunSummary["usage"] {
  const sum = (pick: (run: RunRow) => number): number => tree.reduce((total, run) => total + pick(run), 0);
  const cost = tree.some((run) => run.cost === null) ? null : Number(sum((run) => run.cost ?? 0).toFixed(8));

  return { input: sum((run) => run.input_tokens), output: sum((run) => run.output_tokens), cost };
}
