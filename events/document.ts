import { z } from "zod";
import { Cap } from "./budget.ts";
import { Failure } from "./failure.ts";
import { EmbeddingModel, Labels, PackedVectors, Passage } from "./passage.ts";
import type { Typed } from "./schemas.ts";

export const CrawlLimits = z.object({
  depth: z.int().describe("How many links are followed from the start."),
  pages: z.int(),
  bytes: z.int().describe("Of one page."),
  rate: z.number().describe("Requests a second."),
});
export type CrawlLimits = z.infer<typeof CrawlLimits>;

/** Where a document's content is to be had. */
export const Origin = z.discriminatedUnion("type", [
  z.object({ type: z.literal("file"), mayLeave: z.boolean() }),
  z.object({ type: z.literal("page"), site: z.string(), limits: CrawlLimits }),
  z.object({ type: z.literal("upload"), base64: z.string() }),
  z
    .object({ type: z.literal("index") })
    .describe("Its passages are indexed already, and only their vectors are lacking."),
]);
export type Origin = z.infer<typeof Origin>;

export const Received = z.object({
  base: z.string(),
  source: z.string(),
  origin: Origin,
  labels: Labels,
  known: z.string().optional().describe("The hash of the content that is indexed. If it is the same, nothing is done."),
  embedding: EmbeddingModel.optional(),
  caps: z.array(Cap).optional(),
});
export type Received = z.infer<typeof Received>;

/** How one version of a document ended, which its knowledge base is told. */
export const Fate = z.object({
  status: z.enum(["indexed", "unchanged", "skipped", "failed", "gone"]),
  reason: z.string().optional(),
  isTransient: z.boolean().optional().describe("What was indexed before stays, and the next sync tries again."),
  hash: z.string().optional(),
  passages: z.int().optional(),
  space: z.string().optional().describe("The model whose vectors all its passages have."),
  embeddingError: Failure.optional(),
  cost: z.number().optional(),
  links: z.array(z.string()).optional(),
});
export type Fate = z.infer<typeof Fate>;

const source = z.string();
const ending = Fate.omit({ status: true }).extend({ source });

export const documentEvents = {
  "document.received": Received.describe("One version of a document is to be read."),
  "document.extracted": z
    .object({ hash: z.string(), format: z.string(), links: Fate.shape.links })
    .describe("Its text has been read."),
  "document.chunked": z
    .object({ source, title: z.string().optional(), labels: Labels, passages: z.array(Passage) })
    .describe("Its text is cut into these passages."),
  "document.embedded": z
    .object({ space: z.string(), keys: z.array(z.string()), vectors: PackedVectors, cost: z.number().nullable() })
    .describe("The vectors of its next passages. They are kept here, so that making the index again calls no model."),
  "document.embedding.failed": z
    .object({
      error: Failure,
      until: z.number().optional().describe("When it is tried again."),
    })
    .describe("Its vectors could not be had."),
  "document.embedding.resumed": z.object({}).describe("They are asked for again."),
  "document.indexed": ending.describe("Any search from now on finds it."),
  "document.unchanged": ending.describe("Its content is indexed already."),
  "document.skipped": ending.describe("It is left out, for this reason."),
  "document.failed": ending.describe("It could not be read, for this reason."),
  "document.gone": ending.describe("It no longer exists."),
};

export type DocumentEvent = Typed<typeof documentEvents>;
