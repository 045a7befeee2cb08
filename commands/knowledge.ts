import { z } from "zod";
import type { Cap } from "../events/budget.ts";
import { Received } from "../events/document.ts";
import { Root, Terms, Upload } from "../events/knowledge.ts";
import type { EmbeddingModel, PackedVectors, Passage } from "../events/passage.ts";
import type { Typed } from "../events/schemas.ts";
import { MaxCost } from "./run.ts";

export const BaseName = z
  .string()
  .regex(/^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,99}$/u, "must be a name of up to 100 letters, digits, -, _ and .");

const Source = z
  .string()
  .min(1)
  .max(4096)
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, "must not hold control characters");

const labels = z
  .record(z.string().min(1).max(100), z.string().max(1000))
  .refine((given) => Object.keys(given).length <= 20, "must be at most 20")
  .optional();

const Crawl = z.strictObject({
  depth: z.int().min(0).max(20).default(3).describe("How many links are followed from the start."),
  pages: z.int().min(1).max(100_000).default(200),
  bytes: z.int().min(1).max(50_000_000).default(5_000_000).describe("Of one page."),
  rate: z.number().min(0.01).max(1000).default(5).describe("Requests a second."),
});

const Document = z
  .strictObject({
    source: Source.describe("Its name, which citations give. The extension says what format it is in."),
    text: z.string().optional(),
    base64: z.base64().optional(),
  })
  .refine(({ text, base64 }) => (text === undefined) !== (base64 === undefined), 'must have either "text" or "base64"');

export const Search = z.strictObject({
  query: z.string().max(10_000, "must be at most 10,000 characters"),
  limit: z.int().min(1).max(1000).default(10),
  prefix: Source.optional().describe("Only sources that begin so."),
  labels: labels.describe("Only documents that have all of these."),
});
export type Search = z.output<typeof Search>;

/** For anyone to send. `to` is the name of the knowledge base. */
export const baseCommands = {
  "knowledge.ingest": z
    .strictObject({
      sources: z
        .array(Source)
        .max(10_000)
        .default([])
        .describe("Files, folders, sites and sitemaps, which a sync follows."),
      documents: z.array(Document).max(10_000).default([]),
      labels,
      crawl: Crawl.prefault({}),
      maxCost: MaxCost.optional().describe("The cap for its embeddings, in dollars."),
    })
    .refine(({ sources, documents }) => sources.length + documents.length > 0, 'must have "sources" or "documents"')
    .describe("Adds to a knowledge base, and makes it if need be. `knowledge.synced` says when that is done."),
  "knowledge.sync": z
    .strictObject({ maxCost: MaxCost.optional().describe("The cap for its embeddings, in dollars.") })
    .describe("Redoes what has changed, and drops what has gone."),
  "knowledge.remove": z
    .strictObject({ sources: z.array(Source).min(1).max(10_000) })
    .describe("Takes out what `knowledge.ingest` added."),
  "knowledge.search": Search.describe("The results are the reply's `answer`. Nothing is recorded."),
};

/** The same as they reach the actor, with the settings added. */
export const knowledgeCommands = {
  "knowledge.add": z.object({
    base: z.string(),
    roots: z.array(Root),
    uploads: z.array(Upload),
    terms: Terms,
    keepsLabels: z.boolean(),
  }),
  "knowledge.refresh": z.object({ terms: Terms }),
  "knowledge.drop": z.object({ sources: z.array(z.object({ given: z.string(), name: z.string() })) }),
};
export type KnowledgeCommand = Typed<typeof knowledgeCommands>;

export const documentCommands = { "document.launch": Received };
export type DocumentCommand = Typed<typeof documentCommands>;

export const SEARCH_TOOL = "search_knowledge";

/** The bus subjects of a host of knowledge. */
export const SEARCH = "knowledge:search";
export const FETCH_RESULTS = "knowledge:results";
export const EXTRACT = "knowledge:extract";
export const RECALL_PASSAGES = "knowledge:passages";
export const EMBED_PASSAGES = "knowledge:embed";

export interface PassagesToEmbed {
  embedding: EmbeddingModel;
  title?: string;
  passages: Passage[];
  caps: Cap[];
}

export interface PassagesEmbedded {
  keys: string[];
  vectors: PackedVectors;
  cost: number | null;
}

export interface SearchResult extends Passage {
  source: string;
  score: number;
  title?: string;
  /** The source with its place, such as `handbook.md:12-30` or `terms.pdf, page 4`. */
  citation: string;
}
