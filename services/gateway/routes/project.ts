// What the project has, and what it has cost.
import { z } from "zod";
import { JsonObject } from "../../../events/json.ts";
import { sees } from "../../access/rights.ts";
import { Stats, StatsFilters } from "../../analytics/stats.ts";
import { BaseSummary, DocumentStatus } from "../../knowledge/bases.ts";
import { type Route, route } from "../route.ts";
import { PERIOD } from "./runs.ts";

const Startable = z.object({ name: z.string(), description: z.string().optional() });

export const Catalogue = z.object({
  agents: z.array(Startable),
  workflows: z.array(Startable.extend({ input: JsonObject.optional().describe("The JSON Schema of its input.") })),
});
export type Catalogue = z.infer<typeof Catalogue>;

export const getCatalogue: Route = route({
  name: "getCatalogue",
  method: "GET",
  path: "/api/catalogue",
  summary: "Lists the agents and the workflows.",
  audience: "scoped",
  answer: Catalogue,

  async handle({ caller }, { project: { agents, workflows } }) {
    const isSeen = ({ name }: { name: string }): boolean => sees(caller, name);

    return {
      agents: agents.all.filter(isSeen).map(({ name, description }) => ({ name, description })),
      workflows: workflows.all.filter(isSeen).map(({ name, description, input }) => ({ name, description, input })),
    };
  },
});

export const listBases: Route = route({
  name: "listKnowledgeBases",
  method: "GET",
  path: "/api/knowledge",
  summary: "Lists the knowledge bases. To search one, send `knowledge.search`.",
  audience: "viewer",
  answer: z.array(BaseSummary),
  handle: (_, { bases }) => bases.list(),
});

export const listDocuments: Route = route({
  name: "listDocuments",
  method: "GET",
  path: "/api/knowledge/{name}",
  summary: "Says what became of each document of a knowledge base.",
  audience: "viewer",
  answer: z.array(DocumentStatus),
  handle: ({ param }, { bases }) => bases.documents(param.normalize()),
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
