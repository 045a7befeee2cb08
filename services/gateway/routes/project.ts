// What the project has, and what it has cost.
import { z } from "zod";
import { JsonObject } from "../../../events/json.ts";
import { sees } from "../../access/rights.ts";
import { Stats, StatsFilters } from "../../analytics/stats.ts";
import { TrendBucket, TrendSpan } from "../../analytics/trends.ts";
import { type Route, route } from "../route.ts";
import { PERIOD } from "./runs.ts";

const Startable = z.object({ name: z.string(), description: z.string().optional() });

export const Catalogue = z.object({
  agents: z.array(Startable),
  workflows: z.array(Startable.extend({ input: JsonObject.optional().describe("The JSON Schema of its input.") })),
  broken: z
    .array(z.string())
    .describe("The workflows that have not been loaded, for a mistake in their own file or in another."),
});
export type Catalogue = z.infer<typeof Catalogue>;

export const getCatalogue: Route = route({
  name: "getCatalogue",
  method: "GET",
  path: "/api/catalogue",
  summary: "Lists the agents and the workflows.",
  audience: "scoped",
  answer: Catalogue,

  async handle({ caller }, { project: { agents, workflows, written }, workflowFiles }) {
    const isSeen = ({ name }: { name: string }): boolean => sees(caller, name);
    const named = new Set([...written.workflows.map(({ name }) => name), ...workflowFiles.names()]);

    return {
      agents: agents.all.filter(isSeen).map(({ name, description }) => ({ name, description })),
      workflows: workflows.all.filter(isSeen).map(({ name, description, input }) => ({ name, description, input })),
      broken: [...named].filter((name) => isSeen({ name }) && workflows.obstacleTo(name)),
    };
  },
});

export const getStats: Route = route({
  name: "getStats",
  method: "GET",
  path: "/api/stats",
  summary: "Gives cost, failure rate and latency, by agent, model or tool.",
  audience: "viewer",
  query: StatsFilters.extend(PERIOD),
  answer: z.array(Stats),
  handle: ({ query }, { analytics }) => analytics.stats(query),
});

export const getTrends: Route = route({
  name: "getTrends",
  method: "GET",
  path: "/api/trends",
  summary: "Gives cost and endings over time, oldest first.",
  audience: "viewer",
  query: z.strictObject({ span: TrendSpan.default("24h") }),
  answer: z.array(TrendBucket),
  handle: ({ query }, { analytics }) => analytics.trends(query.span),
});
