// How a knowledge base works through what is due.
import type { Outcome } from "../../commands/letter.ts";
import { CHUNKER } from "../../commands/reading.ts";
import { Fate } from "../../events/document.ts";
import type { KnowledgeEvent } from "../../events/knowledge.ts";
import { spaceOf } from "../../events/passage.ts";
import { type Job, type Knowledge, removed, siteOf, sourcesWhere } from "./context.ts";
import type { KnowledgeState } from "./machine.ts";

/** Enough to fill a commit and a batch of embeddings. A crawl's rate keeps most of its pages waiting anyway. */
const AT_ONCE = { files: 64, pages: 8 };
const PATHS_LISTED_AT_ONCE = 500;

export function proceed({ value, context }: KnowledgeState): KnowledgeEvent[] {
  const { queue, head, working } = context;

  if (value === "choosing") return choose(context);
  if (value !== "ingesting") return [];

  const job = queue.get(String(head));
  if (!job) return working.size > 0 ? [] : endOfBatch(context);

  const data = { source: job.source };
  if (!isWanted(job, context)) return [{ type: "knowledge.document.withdrawn", data }];

  const hasRoom = working.size < AT_ONCE[siteOf(context) ? "pages" : "files"] && !working.get(job.source);
  return hasRoom ? [{ type: "knowledge.document.started", data }] : [];
}

export function onDocumentEnded(source: string, outcome: Outcome, knowledge: Knowledge): KnowledgeEvent[] {
  const work = knowledge.working.get(source) as Job;

  const told: Fate =
    outcome.status === "done"
      ? Fate.parse(outcome.value)
      : { status: "failed", reason: outcome.status === "failed" ? outcome.error.message : "", isTransient: true };

  // What was never there has not gone: it is a broken link, or a mistyped address.
  const isAbsent = told.status === "gone" && knowledge.cards.get(source)?.status !== "indexed";
  const fate: Fate = isAbsent ? { status: "failed", reason: "There is nothing there." } : told;

  const ended: KnowledgeEvent = {
    type: "knowledge.document.ended",
    data: { ...fate, source, root: work.root, isForVectors: work.isForVectors, chunker: CHUNKER },
  };
  return isWanted(work, knowledge) && fate.status !== "gone" ? [ended] : [ended, removed(source)];
}

/** It, or its root, may have been removed since it was listed. */
function isWanted({ source, root }: Job, { dropped, roots }: Knowledge): boolean {
  return !dropped.get(source) && (root === undefined || roots.get(root) !== undefined);
}

/** What has gone is dropped last, so that a file which was only moved finds its vectors still there. */
function endOfBatch(knowledge: Knowledge): KnowledgeEvent[] {
  const { gone, cards, seen, isPartial, isCapped } = knowledge;
  const site = siteOf(knowledge)?.name;

  // A page that the crawl did not reach is gone only if the crawl was whole.
  const isWhole = site !== undefined && seen.size > 0 && !isPartial && !isCapped;
  const unreached = isWhole ? sourcesWhere(knowledge, ({ root }, source) => root === site && !seen.get(source)) : [];
  const deleted = gone.filter(({ source, root }) => cards.get(source)?.root === root).map(({ source }) => source);

  const warning = isCapped
    ? `${site} has more pages than the ${seen.size} that were allowed. Add it again with more.`
    : undefined;
  return [...[...deleted, ...unreached].map(removed), { type: "knowledge.batch.ended", data: { warning } }];
}

function choose(knowledge: Knowledge): KnowledgeEvent[] {
  const { dueRoots, dueUploads, roots, terms } = knowledge;
  const isSite = (name: string): boolean => roots.get(name)?.type === "site";

  const due = dueRoots.map(({ name }) => name);
  if (due[0] !== undefined) {
    const names = isSite(due[0]) ? [due[0]] : due.filter((name) => !isSite(name));
    return [{ type: "knowledge.listing.started", data: { roots: names.slice(0, PATHS_LISTED_AT_ONCE) } }];
  }

  if (dueUploads.length > 0) return [{ type: "knowledge.uploads.started", data: { count: dueUploads.length } }];
  return terms.embedding ? seeToVectors(knowledge, spaceOf(terms.embedding)) : [{ type: "knowledge.synced", data: {} }];
}

function seeToVectors(knowledge: Knowledge, space: string): KnowledgeEvent[] {
  const { cards, hasBackfilled, embeddingError } = knowledge;

  const lacking = sourcesWhere(knowledge, (card) => card.status === "indexed" && card.space !== space);
  if (lacking.length > 0 && !hasBackfilled && !embeddingError) {
    return [{ type: "knowledge.embedding.started", data: { sources: lacking } }];
  }

  // A new model is swapped in whole, but for the few texts that it will never take. Until then, the old one serves.
  const areFew = lacking.length < sourcesWhere(knowledge, (card) => card.space === space).length;
  const isReady = lacking.length === 0 || (areFew && lacking.every((source) => cards.get(source)?.isRefused));
  const isSwapped = knowledge.space !== space && (isReady || knowledge.space === undefined);

  const cause = embeddingError?.message ?? '"troupe kb status" says why.';
  const warning =
    lacking.length > 0
      ? `${lacking.length} of the documents have no vectors from ${space}, until a sync gets them. ${cause}`
      : undefined;

  const synced: KnowledgeEvent = { type: "knowledge.synced", data: { warning } };
  return isSwapped ? [{ type: "knowledge.model.adopted", data: { space } }, synced] : [synced];
}
