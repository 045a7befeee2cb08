import type { KnowledgeCommand } from "../../commands/knowledge.ts";
import type { Outcome } from "../../commands/letter.ts";
import { CHUNKER, type FileListing, type SiteListing } from "../../commands/reading.ts";
import { suggest } from "../../commands/suggestion.ts";
import { Fate } from "../../events/document.ts";
import { canonical } from "../../events/json.ts";
import type { KnowledgeEvent, Root } from "../../events/knowledge.ts";
import { type Labels, spaceOf } from "../../events/passage.ts";
import { type Refusal, refuse } from "../define.ts";
import { type Card, type Knowledge, sourcesWhere } from "./context.ts";
import type { KnowledgeState } from "./machine.ts";

/** Enough to fill a commit and a batch of embeddings. A crawl's rate keeps most of its pages waiting anyway. */
const AT_ONCE = { path: 64, site: 8 };

export function decide({ context }: KnowledgeState, { type, data }: KnowledgeCommand): KnowledgeEvent[] | Refusal {
  const { base, roots } = context;

  if (type === "knowledge.add") return [{ type: "knowledge.requested", data }];
  if (type === "knowledge.drop") return drop(context, data.sources);

  const all = roots.entries().map(([, root]) => root);
  return [{ type: "knowledge.requested", data: { base, roots: all, uploads: [], terms: data.terms } }];
}

export function proceed({ value, context }: KnowledgeState): KnowledgeEvent[] {
  const { root, queue, head, working, seen, isPartial, isCapped } = context;

  if (value === "choosing") return choose(context);
  if (value !== "ingesting") return [];

  const job = queue.get(String(head));
  if (job && working.size < AT_ONCE[root?.type ?? "path"])
    return [{ type: "knowledge.document.begun", data: { source: job.source } }];
  if (working.size > 0) return [];

  // A page that the crawl did not reach is gone only if the crawl was whole.
  const isWhole = root?.type === "site" && !isPartial && !isCapped;
  const unreached = isWhole
    ? sourcesWhere(context, (card, source) => card.root === root.name && !seen.get(source))
    : [];
  const warning = isCapped
    ? `${root?.name} has more pages than the ${seen.size} that were allowed. Add it again with more.`
    : undefined;
  return [...unreached.map(removed), { type: "knowledge.batch.ended", data: { warning } }];
}

export function onListed(root: Root, outcome: Outcome, knowledge: Knowledge): KnowledgeEvent[] {
  const failed = (message: string): KnowledgeEvent[] => [
    { type: "knowledge.root.failed", data: { root: root.name, error: { code: "source", message } } },
  ];
  if (outcome.status !== "done") return failed(outcome.status === "failed" ? outcome.error.message : "No answer came.");

  if (root.type === "site") {
    const { pages, followsLinks } = outcome.value as unknown as SiteListing;
    const due = [...new Set(pages)].slice(0, root.limits.pages).map((source) => ({ source }));
    return [{ type: "knowledge.root.listed", data: { due, followsLinks, isCapped: new Set(pages).size > due.length } }];
  }

  const files = outcome.value as FileListing;
  const present = new Set(files?.map(({ source }) => source));
  const gone = sourcesWhere(knowledge, (card, source) => card.root === root.name && !present.has(source));
  if (!files)
    return [
      ...gone.map(removed),
      ...(gone.length > 0 ? [listed([], 0)] : failed(`There is no file or folder "${root.name}".`)),
    ];

  const due = files.filter(({ source, stamp }) => {
    const card = knowledge.cards.get(source);
    return !card || card.stamp !== stamp || card.mayPass || !isCurrent(card, root.labels);
  });
  return [...gone.map(removed), listed(due, files.length - due.length)];
}

export function onDocumentEnded(source: string, outcome: Outcome, knowledge: Knowledge): KnowledgeEvent[] {
  const { cards, roots, working } = knowledge;
  const { root, isIndexed } = working.get(source) ?? {};

  const told: Fate =
    outcome.status === "done"
      ? Fate.parse(outcome.value)
      : { status: "failed", reason: outcome.status === "failed" ? outcome.error.message : "", mayPass: true };

  // What was never there has not gone: it is a broken link, or a mistyped address.
  const isAbsent = told.status === "gone" && cards.get(source)?.status !== "indexed";
  const fate: Fate = isAbsent ? { status: "failed", reason: "There is nothing there." } : told;
  const ended: KnowledgeEvent = { type: "knowledge.document.ended", data: { ...fate, source, chunker: CHUNKER } };

  // It, or its root, may have been removed while it was being read.
  const isUnwanted = root ? !roots.get(root.name) : isIndexed && !cards.get(source);
  return isUnwanted || fate.status === "gone" ? [ended, removed(source)] : [ended];
}

/** Whether reading the same content again would give what is indexed. */
export function isCurrent(card: Card, labels: Labels): boolean {
  return card.chunker === CHUNKER && canonical(card.labels) === canonical(labels);
}

function choose(knowledge: Knowledge): KnowledgeEvent[] {
  const { dueRoots, dueUploads, terms, hasBackfilled, embeddingError } = knowledge;

  if (dueRoots[0] !== undefined) return [{ type: "knowledge.root.begun", data: { root: dueRoots[0] } }];
  if (dueUploads.length > 0) return [{ type: "knowledge.uploads.begun", data: { count: dueUploads.length } }];
  if (!terms.embedding) return [{ type: "knowledge.synced", data: {} }];

  const space = spaceOf(terms.embedding);
  const lacking = sourcesWhere(knowledge, (card) => card.status === "indexed" && card.space !== space);
  if (lacking.length > 0 && !hasBackfilled && !embeddingError)
    return [{ type: "knowledge.embedding.begun", data: { sources: lacking } }];

  // A new model is swapped in whole. Until then, the old one's vectors serve.
  const isSwapped = knowledge.space !== space && (lacking.length === 0 || knowledge.space === undefined);
  const cause = embeddingError?.message ?? '"troupe kb status" says why.';
  const warning =
    lacking.length > 0
      ? `${lacking.length} of the documents have no vectors from ${space}, until a sync gets them. ${cause}`
      : undefined;

  const synced: KnowledgeEvent = { type: "knowledge.synced", data: { warning } };
  return isSwapped ? [{ type: "knowledge.model.adopted", data: { space } }, synced] : [synced];
}

/** An upload is known by the name that it was given, and a root by its path or address in full. */
function drop(knowledge: Knowledge, asked: { given: string; name: string }[]): KnowledgeEvent[] | Refusal {
  const { base, roots, cards } = knowledge;
  const isRoot = (name: string): boolean => roots.get(name) !== undefined;
  const names = new Set(asked.map(({ given, name }) => (!isRoot(name) && cards.get(given) ? given : name)));

  for (const name of [...names].filter((each) => !isRoot(each))) {
    const card = cards.get(name);
    if (card?.root)
      return refuse(
        `"${name}" is part of "${card.root}", so a sync would bring it back. Remove that, or ignore the file.`,
      );
    if (card) continue;

    const known = [...roots.entries().map(([root]) => root), ...sourcesWhere(knowledge, ({ root }) => !root)];
    return refuse(`"${name}" was never added to ${base}.${suggest(name, known)}`);
  }

  return [
    ...[...names].filter(isRoot).map((root): KnowledgeEvent => ({ type: "knowledge.root.removed", data: { root } })),
    ...sourcesWhere(knowledge, ({ root }, source) => names.has(root ?? source)).map(removed),
  ];
}

function listed(due: { source: string; stamp: string }[], unchanged: number): KnowledgeEvent {
  return { type: "knowledge.root.listed", data: { due, unchanged } };
}

function removed(source: string): KnowledgeEvent {
  return { type: "document.removed", data: { source } };
}
