// Which runs a listing holds, and in what order.
import { z } from "zod";
import { parsed } from "../../commands/validation.ts";
import { escapeName } from "../../events/address.ts";
import { isEnding, RUN_KINDS } from "../../events/run.ts";
import type { Query } from "../../infra/views/port.ts";
import type { RunRow } from "../projections/runs.ts";
import { boundsOf, PERIOD, type Period } from "./period.ts";
import { hasEnded, RunStatus, type RunSummary } from "./summary.ts";

/** All that is given must hold. The period is that of a run's start. */
export interface RunQuery extends Period {
  status?: RunStatus | "unfinished";
  kind?: string;
  /** The agent or workflow. */
  name?: string;
  subject?: string;
  /** Part of the id, the name or the task. The case of A to Z does not matter. */
  text?: string;
  limit?: number;
  /** For the next page: the id of the last run of this one. */
  after?: string;
}

const Text = z.string().max(2000).optional();

export const RunFilters = z.strictObject({
  status: z.enum(["unfinished", ...RunStatus.options]).optional(),
  kind: z.enum(RUN_KINDS).optional(),
  name: Text,
  subject: Text,
  text: Text,
  limit: z.int().min(0).optional(),
  after: Text,
  ...PERIOD,
});

export function checkedQuery(query: RunQuery): RunQuery {
  return parsed(RunFilters, query, "runs");
}

/** The roots that may match, newest first. Each filter but `text` has an index that gives this order. */
export function candidatesOf(query: RunQuery, now: number): Query<RunRow> {
  const { status, kind, name, subject, text } = query;
  const started_at = boundsOf(query, now);

  const tests = {
    parent: null,
    ...(status && (isEnding(status) ? { status } : { ended_at: null })),
    kind,
    agent: name,
    subject,
    started_at,
  };
  const where = Object.fromEntries(Object.entries(tests).filter(([, test]) => test !== undefined));

  // The two orders differ only for forks and imports, which keep the start of their original.
  const order = started_at
    ? ({ orderBy: "started_at", thenBy: "position" } as const)
    : { orderBy: "position" as const };
  const either = text
    ? { task: { contains: text }, agent: { contains: text }, id: { contains: escapeName(text) } }
    : undefined;
  return { where, either, ...order, descending: true };
}

/** The status of an unfinished run depends on its children and on who is alive, so no row holds it. */
export function hasStatus(run: RunSummary, status: RunQuery["status"]): boolean {
  return status === "unfinished" ? !hasEnded(run) : status === undefined || run.status === status;
}
