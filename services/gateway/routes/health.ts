import { z } from "zod";
import { Vitals, vitalsOf } from "../../doctor/vitals.ts";
import { json } from "../http/failures.ts";
import { type Route, route } from "../route.ts";

export const getLiveness: Route = route({
  name: "getLiveness",
  method: "GET",
  path: "/healthz",
  summary: "Answers for as long as the process does.",
  audience: "anyone",
  isProbe: true,
  answer: z.object({ status: z.literal("alive") }),
  handle: async () => ({ status: "alive" as const }),
});

export const getReadiness: Route = route({
  name: "getReadiness",
  method: "GET",
  path: "/readyz",
  summary: "Says whether the log and the bus can be reached.",
  audience: "anyone",
  isProbe: true,
  answer: z.object({
    status: z.enum(["ready", "unready"]),
    reasons: z.array(z.string()).optional().describe("They name servers, so they take a token."),
  }),
  statuses: { 200: "It can work.", 503: "It cannot." },

  async handle({ caller }, { troubles }) {
    const reasons = await troubles();
    return reasons.length === 0
      ? json({ status: "ready" })
      : json({ status: "unready", ...(caller && { reasons }) }, 503);
  },
});

export const getVitals: Route = route({
  name: "getVitals",
  method: "GET",
  path: "/api/vitals",
  summary: "Gives the state of models, hosts, queues, dead letters and views.",
  audience: "viewer",
  answer: Vitals,
  handle: (_, parts) => vitalsOf(parts),
});

export const getMetrics: Route = route({
  name: "getMetrics",
  method: "GET",
  path: "/metrics",
  summary: "Gives this process's metrics, for Prometheus.",
  audience: "viewer",
  answer: "text/plain",

  async handle(_, { metrics }) {
    const { contentType, text } = await metrics();
    return new Response(text, { headers: { "content-type": contentType } });
  },
});
