import { z } from "zod";
import { isProblem } from "../../../commands/problem.ts";
import { sees } from "../../access/rights.ts";
import type { FollowOptions } from "../../runs/follower.ts";
import { RunFilters } from "../../runs/listing.ts";
import { RunSummary } from "../../runs/summary.ts";
import type { Parts } from "../parts.ts";
import { type Route, route } from "../route.ts";

const Time = z.string().max(100).optional().describe("A time in ISO 8601, or an age such as 24h.");
export const PERIOD = { since: Time, until: Time };

export const listRuns: Route = route({
  name: "listRuns",
  method: "GET",
  path: "/api/runs",
  summary: "Lists runs, newest first. For the next page, give the last id as `after`.",
  audience: "scoped",
  query: RunFilters.extend({ ...PERIOD, limit: z.int().min(1).max(1000).default(100) }),
  answer: z.array(RunSummary),

  async handle({ caller, query }, { runs, warden }) {
    if (query.after !== undefined) await warden.find(caller, query.after);
    return runs.list(query, sees(caller) ? undefined : (stream) => warden.shows(caller, stream));
  },
});

export const getRun: Route = route({
  name: "getRun",
  method: "GET",
  path: "/api/runs/{id}",
  summary: "Says where a run stands, at once or after waiting for it.",
  audience: "scoped",
  query: z.strictObject({
    until: z.enum(["now", "rest", "end"]).default("now").describe("`rest`: until it ends or needs a person."),
    timeout: z.number().min(0).max(60).default(30).describe("Seconds, after which it answers anyway."),
  }),
  answer: RunSummary,

  async handle({ caller, param, query, signal }, parts) {
    const summary = await awaited((await parts.warden.find(caller, param)).id, query, signal, parts);

    // While it waited, the token may have gone, or the id of a queued start been taken by another run.
    caller.revoked.throwIfAborted();
    await parts.warden.find(caller, param);
    return summary;
  },
});

export const getInbox: Route = route({
  name: "getInbox",
  method: "GET",
  path: "/api/inbox",
  summary: "Lists the runs in which anything waits for a person, oldest first.",
  audience: "scoped",
  query: z.strictObject({ limit: z.int().min(1).max(1000).default(100) }),
  answer: z.array(RunSummary),
  handle: ({ caller, query }, { runs, warden }) => runs.asking(query.limit, (stream) => warden.shows(caller, stream)),
});

async function awaited(
  stream: string,
  { until, timeout }: { until: FollowOptions["until"]; timeout: number },
  signal: AbortSignal,
  { follower, runs, clock }: Parts,
): Promise<RunSummary> {
  const patience = new AbortController();
  const giveUp = (): void => patience.abort();
  const cancel = clock.after(timeout * 1000, giveUp);

  if (signal.aborted) giveUp();
  signal.addEventListener("abort", giveUp);

  try {
    return await follower.result(stream, () => false, { until, signal: patience.signal });
  } catch (error) {
    if (patience.signal.aborted) return await runs.summary(stream);
    if (!isProblem(error, "invalid")) throw error;

    // The request was sound. It is the run that cannot go on, for want of a tool or a key.
    const summary = await runs.summary(stream);
    return { ...summary, warnings: [...summary.warnings, error.message] };
  } finally {
    cancel();
  }
}
