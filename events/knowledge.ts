import { z } from "zod";
import { CrawlLimits, Fate } from "./document.ts";
import { Failure } from "./failure.ts";
import { EmbeddingModel, Labels } from "./passage.ts";
import type { Typed } from "./schemas.ts";

/** A file, a folder or a site that a knowledge base follows. */
export const Root = z.intersection(
  z.object({ name: z.string(), labels: Labels }),
  z.discriminatedUnion("type", [
    z.object({ type: z.literal("path"), mayLeave: z.boolean() }),
    z.object({ type: z.literal("site"), limits: CrawlLimits }),
  ]),
);
export type Root = z.infer<typeof Root>;

export const Upload = z.object({ source: z.string(), base64: z.string(), labels: Labels });
export type Upload = z.infer<typeof Upload>;

/** What the settings said when work was asked for. */
export const Terms = z.object({ embedding: EmbeddingModel.optional(), maxCost: z.number() });
export type Terms = z.infer<typeof Terms>;

const source = z.string();

export const Listed = z.object({
  name: z.string(),
  due: z.array(z.object({ source, stamp: z.string().optional() })).describe("The documents that may have changed."),
  gone: z.array(source),
  unchanged: z.int(),
});
export type Listed = z.infer<typeof Listed>;

export const knowledgeEvents = {
  "knowledge.requested": z
    .object({
      base: z.string(),
      roots: z.array(Root),
      uploads: z.array(Upload),
      terms: Terms,
      isSync: z.boolean().optional(),
    })
    .describe("These are to be brought up to date. It follows the roots from now on."),
  "knowledge.listing.started": z
    .object({ roots: z.array(z.string()) })
    .describe("These roots are being looked through."),
  "knowledge.listed": z
    .object({
      roots: z.array(Listed),
      isCapped: z.boolean().optional(),
      followsLinks: z.boolean().optional(),
    })
    .describe("This is what has changed in them."),
  "knowledge.root.failed": z.object({ root: z.string(), error: Failure }).describe("Its documents stay as they were."),
  "knowledge.batch.ended": z
    .object({ warning: z.string().optional() })
    .describe("All that was listed has been dealt with."),
  "knowledge.root.removed": z
    .object({
      root: z.string(),
      heir: z.string().optional().describe("The folder above it, which keeps its documents."),
    })
    .describe("It no longer follows this file, folder or site."),
  "knowledge.uploads.started": z.object({ count: z.int() }).describe("So many uploaded documents are taken up."),
  "knowledge.embedding.started": z
    .object({ sources: z.array(source) })
    .describe("These lack vectors of today's model."),
  "knowledge.document.started": z.object({ source }).describe("A document has its turn."),
  "knowledge.document.withdrawn": z.object({ source }).describe("It was removed before its turn came."),
  "knowledge.document.ended": Fate.extend({
    source,
    root: z.string().optional(),
    isForVectors: z.boolean().optional().describe("It was indexed already, and lacked only those."),
    chunker: z.int(),
  }).describe("A document has been dealt with, as its `status` says."),
  "knowledge.model.adopted": z
    .object({ space: z.string() })
    .describe("Searches now use this model's vectors, and no other's."),
  "knowledge.synced": z.object({ warning: z.string().optional() }).describe("It has nothing left to do."),
  "document.removed": z.object({ source }).describe("No search finds it from now on."),
};

export type KnowledgeEvent = Typed<typeof knowledgeEvents>;
