// How each event changes what a knowledge base remembers.
import type { knowledgeEvents, Root } from "../../events/knowledge.ts";
import type { EventOf } from "../../events/schemas.ts";
import type { Table } from "../table.ts";
import { type Card, type Job, type Knowledge, NO_BATCH, siteOf, type Work } from "./context.ts";

type On<Type> = { context: Knowledge; event: Extract<EventOf<typeof knowledgeEvents>, { type: Type }> };
type Update = Partial<Knowledge>;
type Ending = On<"knowledge.document.ended">["event"]["data"];

/** Of two requests for one source, the later counts. */
export function request({ context, event: { data } }: On<"knowledge.requested">): Update {
  const requests = context.requests + 1;
  const cap = { account: `/request-${requests}`, cap: data.terms.maxCost };

  const roots = [...context.dueRoots, ...data.roots.map(({ name }) => ({ name, cap }))];
  const uploads = [...context.dueUploads, ...data.uploads.map((upload) => ({ upload, cap }))];

  return {
    base: data.base,
    terms: data.terms,
    requests,
    cap,
    syncCap: data.isSync ? cap : context.syncCap,
    roots: data.roots.reduce((all, root) => all.set(root.name, root), context.roots),
    dueRoots: [...new Map(roots.map((due) => [due.name, due])).values()],
    dueUploads: [...new Map(uploads.map((due) => [due.upload.source, due])).values()],
    embeddingError: undefined,
    hasBackfilled: false,
  };
}

export function beginListing({ context, event }: On<"knowledge.listing.started">): Update {
  const { roots, dueRoots, listings } = context;
  const names = new Set(event.data.roots);

  return {
    ...NO_BATCH,
    batch: dueRoots.flatMap(({ name, cap }) => (names.has(name) ? { root: roots.get(name) as Root, cap } : [])),
    dueRoots: dueRoots.filter(({ name }) => !names.has(name)),
    listings: listings + 1,
  };
}

export function list({ context, event: { data } }: On<"knowledge.listed">): Update {
  const caps = new Map(context.batch.map(({ root, cap }) => [root.name, cap]));
  const jobs = data.roots.flatMap(({ name, due }) =>
    due.map((job): Job => ({ ...job, root: name, cap: caps.get(name) ?? context.cap })),
  );

  return {
    queue: enqueue(NO_BATCH.queue, jobs),
    gone: data.roots.flatMap(({ name, gone }) => gone.map((source) => ({ source, root: name }))),
    listed: data.roots.reduce((all, { name }) => all.set(name, true), context.listed),
    seen: siteOf(context) ? withAll(NO_BATCH.seen, jobs) : NO_BATCH.seen,
    dropped: NO_BATCH.dropped,
    followsLinks: data.followsLinks,
    isCapped: data.isCapped ?? false,
  };
}

/** A root that has never been gone through was probably mistyped, and is not followed. */
export function failRoot({ context, event: { data } }: On<"knowledge.root.failed">): Update {
  const isAskedAgain = context.dueRoots.some(({ name }) => name === data.root);
  return context.listed.get(data.root) || isAskedAgain ? {} : { roots: context.roots.set(data.root, undefined) };
}

export function beginUploads({ context }: On<"knowledge.uploads.started">): Update {
  const jobs = context.dueUploads.map((due) => ({ ...due, source: due.upload.source }));
  return { ...NO_BATCH, queue: enqueue(NO_BATCH.queue, jobs), dueUploads: [] };
}

export function beginBackfill({ context: { cap }, event }: On<"knowledge.embedding.started">): Update {
  const jobs = event.data.sources.map((source) => ({ source, isForVectors: true, cap }));
  return { ...NO_BATCH, queue: enqueue(NO_BATCH.queue, jobs), hasBackfilled: true };
}

export function beginDocument({ context, event: { data } }: On<"knowledge.document.started">): Update {
  const { queue, head, working, versions, roots, cards, syncCap, embeddingError } = context;
  const job = queue.get(String(head)) as Job;
  const card = cards.get(data.source);

  // A crawl passes through another site's pages, and leaves them that site's.
  const reader = roots.get(job.root ?? "");
  const owner = (reader?.type === "site" && roots.get(card?.root ?? "")) || reader;

  const work: Work = {
    ...job,
    key: String(versions + 1),
    root: owner?.name,
    reader,
    labels: (owner ?? job.upload ?? card)?.labels ?? {},
    cap: syncCap ?? job.cap,
    embeds: !embeddingError,
  };
  return { head: head + 1, versions: versions + 1, working: working.set(data.source, work) };
}

export function withdrawDocument({ context }: On<"knowledge.document.withdrawn">): Update {
  return { head: context.head + 1 };
}

export function endDocument({ context, event: { data } }: On<"knowledge.document.ended">): Update {
  const { cards, working, embeddingError } = context;

  return {
    ...crawlOn(context, data),
    cards: cards.set(data.source, cardAfter(context, data)),
    working: working.set(data.source, undefined),
    // A text that the model refuses says nothing about the others.
    embeddingError: embeddingError ?? (isRefusal(data) ? undefined : data.embeddingError),
  };
}

export function endBatch(): Update {
  return NO_BATCH;
}

/** What it has under way goes to its heir, or else is dropped once it ends. */
export function removeRoot({ context, event: { data } }: On<"knowledge.root.removed">): Update {
  const { root: name, heir } = data;
  const own = <Row extends { root?: string }>(rows: Table<Row>): { source: string }[] =>
    rows.entries().flatMap(([source, row]) => (row.root === name ? { source } : []));
  const handed = <Row extends { root?: string }>(rows: Table<Row>): Table<Row> =>
    own(rows).reduce((all, { source }) => all.update(source, { root: heir } as Partial<Row>), rows);

  return {
    roots: context.roots.set(name, undefined),
    listed: context.listed.set(name, undefined),
    dueRoots: context.dueRoots.filter((due) => due.name !== name),
    ...(heir === undefined
      ? { dropped: withAll(context.dropped, own(context.working)) }
      : { cards: handed(context.cards), working: handed(context.working) }),
  };
}

export function removeDocument({ context, event: { data } }: On<"document.removed">): Update {
  const { cards, dueUploads, dropped } = context;

  return {
    cards: cards.set(data.source, undefined),
    dueUploads: dueUploads.filter(({ upload }) => upload.source !== data.source),
    dropped: dropped.set(data.source, true),
  };
}

function cardAfter({ cards, working }: Knowledge, ending: Ending): Card | undefined {
  const { source, status, hash, space, isTransient, chunker } = ending;
  const { root, stamp, labels, isForVectors } = working.get(source) as Work;
  const before = cards.get(source);
  const isRefused = isRefusal(ending);

  if (status === "gone") return before;
  if (isForVectors) return before && { ...before, space: space ?? before.space, isRefused };

  if (status === "unchanged") return before && { ...before, root, stamp, isTransient: undefined };
  if (isTransient && before?.status === "indexed") return { ...before, isTransient };
  return { root, stamp, labels, status, hash, space, isTransient, isRefused, chunker };
}

function isRefusal({ embeddingError }: Ending): boolean {
  return embeddingError?.code === "bad_request";
}

function crawlOn(knowledge: Knowledge, ending: Ending): Update {
  const { followsLinks, working, queue, seen, isPartial, isCapped } = knowledge;
  const site = siteOf(knowledge);
  if (!site) return {};

  const { depth = 0, cap } = working.get(ending.source) as Work;
  const links = followsLinks && depth < site.limits.depth ? (ending.links ?? []) : [];
  const fresh = [...new Set(links)].filter((link) => !seen.get(link));
  const jobs = fresh
    .slice(0, Math.max(0, site.limits.pages - seen.size))
    .map((source) => ({ source, root: site.name, depth: depth + 1, cap }));

  return {
    queue: enqueue(queue, jobs),
    seen: withAll(seen, jobs),
    isPartial: isPartial || ending.isTransient === true,
    isCapped: isCapped || jobs.length < fresh.length,
  };
}

function enqueue(queue: Table<Job>, jobs: Job[]): Table<Job> {
  return jobs.reduce((longer, job) => longer.set(String(longer.size), job), queue);
}

function withAll(set: Table<true>, items: { source: string }[]): Table<true> {
  return items.reduce((larger, { source }) => larger.set(source, true), set);
}
