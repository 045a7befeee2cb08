import { z } from "zod";
import { Problem } from "../../../commands/problem.ts";
import { Memory } from "../../../events/memory.ts";
import { BaseSummary, DocumentStatus } from "../../knowledge/bases.ts";
import { MemoryHandle } from "../../memory/handle.ts";
import { type Route, route } from "../route.ts";

const Owner = z.strictObject({ subject: z.string().optional().describe("The default is runs that have none.") });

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

export const listLessons: Route = route({
  name: "listLessons",
  method: "GET",
  path: "/api/lessons",
  summary: "Lists what goals have learned, newest first.",
  audience: "viewer",
  query: Owner.extend({ limit: z.int().min(1).max(1000).default(100) }),
  answer: z.array(Memory),
  handle: ({ query: { subject, limit } }, parts) =>
    new MemoryHandle({ subject }, parts).list({ kind: "lesson", limit }),
});

export const removeLesson: Route = route({
  name: "removeLesson",
  method: "DELETE",
  path: "/api/lessons/{id}",
  summary: "Keeps later goals from recalling a lesson.",
  audience: "operator",
  query: Owner,
  answer: z.never(),
  statuses: { 204: "It is removed." },

  async handle({ param, query }, parts) {
    const removed = await new MemoryHandle(query, parts).remove(param, { kind: "lesson" });

    if (removed.length === 0) throw new Problem("not_found", `There is no lesson "${param}".`);
    return new Response(null, { status: 204 });
  },
});
