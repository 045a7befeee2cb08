import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { sleep } from "../../../infra/clock/port.ts";
import { hasEnded } from "../../runs/summary.ts";
import { readBookmark } from "../feed/bookmark.ts";
import { Outlet } from "../feed/outlet.ts";
import { Subscription, type Terms } from "../feed/subscription.ts";
import type { Parts } from "../parts.ts";
import { type Route, route } from "../route.ts";

/** Proxies hang up on silence, and a subscriber who wants few events would resume far back. */
const ALIVE_EVERY = 15_000;

const Types = z
  .string()
  .max(2000)
  .refine(
    (types) => types.split(",").every((type) => /^[\w.-]*(\*[\w.-]*)?$/.test(type.trim())),
    "must be types with commas, each with at most one *",
  );

export const followEvents: Route = route({
  name: "followEvents",
  method: "GET",
  path: "/api/events",
  summary: "Streams events and deltas as server-sent events. `Last-Event-ID` resumes with no gap or repeat.",
  audience: "scoped",
  query: z.strictObject({
    run: z.string().optional().describe("Only this run and its children, up to its end."),
    types: Types.optional().describe("Such as `approval.requested,*.failed,delta`."),
    after: z.string().optional().describe("An id from this feed, a position, or `now`. The default is the beginning."),
    until: z.enum(["end", "now"]).default("end").describe("`now` does not wait for more."),
  }),
  answer: "text/event-stream",
  statuses: { 200: "The feed.", 204: "It was resumed after the end of its run." },

  async handle({ caller, query, headers, response, signal }, parts) {
    const { warden, runs, hub, log } = parts;

    const top = query.run === undefined ? undefined : await warden.find(caller, query.run);
    const resumed = headers.get("last-event-id");
    const after = readBookmark(resumed || (query.after ?? ""), hub.epoch, await log.head());

    // An EventSource comes back after any end, until it is given this.
    if (resumed && after.isEnd) return new Response(null, { status: 204 });

    const terms: Terms = {
      top,
      after: { ...after, isEnd: false },
      isFinite: query.until === "now" || (top !== undefined && hasEnded(await runs.summary(top.id))),
      wants: matcherOf(query.types),
      // A start that is only queued may be refused, and its id then taken by a run of another agent.
      maySee: (stream) => warden.shows(caller, stream),
      isThere: async () => top === undefined || Boolean(await warden.find(caller, query.run ?? "").catch(() => false)),
    };

    if (response.req.method === "HEAD") return new Response(null, { headers: { "content-type": "text/event-stream" } });
    void feed(terms, new Outlet(response, parts.clock), signal, parts);
    return RESPONSE_ALREADY_SENT;
  },
});

/** After a failure the subscriber resumes, and its request is then given the reason. */
async function feed(terms: Terms, outlet: Outlet, signal: AbortSignal, parts: Parts): Promise<void> {
  const subscription = new Subscription(parts.hub, parts, terms, outlet);

  if (signal.aborted) outlet.close();
  signal.addEventListener("abort", () => outlet.close());
  void keepAlive(subscription, outlet, terms, parts);

  await subscription.run().catch((error: unknown) => {
    if (!(error instanceof Problem)) parts.logger.error({ error }, "a feed of events failed");
  });
  outlet.close();
}

async function keepAlive(
  subscription: Subscription,
  outlet: Outlet,
  { isThere }: Terms,
  { clock }: Parts,
): Promise<void> {
  while (!outlet.signal.aborted) {
    await sleep(clock, ALIVE_EVERY, outlet.signal);
    if (outlet.signal.aborted) return;

    if (subscription.id === "" && !(await isThere())) outlet.close();
    else if (!outlet.isBusy) await outlet.send({ event: "alive", id: subscription.id });
  }
}

function matcherOf(types = "*"): (type: string) => boolean {
  const patterns = types.split(",").map((pattern) => pattern.trim().split("*"));

  return (type) =>
    patterns.some(([start = "", end]) =>
      end === undefined ? type === start : type.startsWith(start) && type.endsWith(end),
    );
}
