// How each event changes what a knowledge base remembers.
import type { knowledgeEvents } from "../../events/knowledge.ts";
import type { EventOf } from "../../events/schemas.ts";
import type { Table } from "../table.ts";
import { type Card, type Job, type Knowledge, NO_JOBS, sourcesWhere } from "./context.ts";

type On<Type> = { context: Knowledge; event: Extract<EventOf<typeof knowledgeEvents>, { type: Type }> };
type Update = Partial<Knowledge>;
type Ending = On<"knowledge.document.ended">["event"]["data"];

export function beginPass(on: On<"knowledge.requested">): Update {
  return { ...request(on), passes: on.context.passes + 1 };
}

/** Of two uploads with one name, the later counts. */
export function request({ context, event: { data } }: On<"knowledge.requested">): Update {
  const uploads = new Map([...context.dueUploads, ...data.uploads].map((upload) => [upload.source, upload]));

  return {
    base: data.base,
    terms: data.terms,
    roots: data.roots.reduce((roots, root) => roots.set(root.name, root), context.roots),
    dueRoots: [...new Set([...context.dueRoots, ...data.roots.map(({ name }) => name)])],
    dueUploads: [...uploads.values()],
    embeddingError: undefined,
    hasBackfilled: false,
  };
}

export function beginRoot({ context: { roots, dueRoots, listings }, event }: On<"knowledge.root.begun">): Update {
  return { root: roots.get(event.data.root), dueRoots: dueRoots.slice(1), listings: listings + 1 };
}

export function list({ context, event: { data } }: On<"knowledge.root.listed">): Update {
  const isCrawl = context.root?.type === "site";
  const seen = isCrawl ? data.due.reduce((met, { source }) => met.set(source, true), NO_JOBS.seen) : NO_JOBS.seen;

  return {
    queue: enqueue(NO_JOBS.queue, data.due),
    seen,
    followsLinks: data.followsLinks,
    isCapped: data.isCapped ?? false,
  };
}

/** A root that has never given a document was probably mistyped, and is not followed. */
export function failRoot({ context, event: { data } }: On<"knowledge.root.failed">): Update {
  const isNew = sourcesWhere(context, ({ root }) => root === data.root).length === 0;
  return { root: undefined, roots: isNew ? context.roots.set(data.root, undefined) : context.roots };
}

export function beginUploads({ context }: On<"knowledge.uploads.begun">): Update {
  const jobs = context.dueUploads.map((upload) => ({ source: upload.source, upload }));
  return { queue: enqueue(NO_JOBS.queue, jobs), dueUploads: [] };
}

export function beginBackfill({ event }: On<"knowledge.embedding.begun">): Update {
  const jobs = event.data.sources.map((source) => ({ source, isIndexed: true }));
  return { queue: enqueue(NO_JOBS.queue, jobs), hasBackfilled: true };
}

export function beginDocument({ context, event: { data } }: On<"knowledge.document.begun">): Update {
  const { queue, head, working, versions, root, embeddingError } = context;
  const job = { ...(queue.get(String(head)) as Job), key: String(versions + 1), root, embeds: !embeddingError };

  return { head: head + 1, versions: versions + 1, working: working.set(data.source, job) };
}

export function endDocument({ context, event: { data } }: On<"knowledge.document.ended">): Update {
  const { cards, working, embeddingError } = context;

  return {
    ...crawlOn(context, data),
    cards: cards.set(data.source, cardAfter(context, data)),
    working: working.set(data.source, undefined),
    // A text that the model refuses says nothing about the others.
    embeddingError: embeddingError ?? (data.embeddingError?.code === "bad_request" ? undefined : data.embeddingError),
  };
}

export function endBatch(): Update {
  return { ...NO_JOBS, root: undefined, followsLinks: undefined };
}

/** If it is under way, nothing more of it begins. */
export function removeRoot({ context, event: { data } }: On<"knowledge.root.removed">): Update {
  const rest = {
    roots: context.roots.set(data.root, undefined),
    dueRoots: context.dueRoots.filter((name) => name !== data.root),
  };
  return context.root?.name === data.root ? { ...rest, ...endBatch() } : rest;
}

export function removeDocument({ context: { cards, dueUploads }, event: { data } }: On<"document.removed">): Update {
  return {
    cards: cards.set(data.source, undefined),
    dueUploads: dueUploads.filter(({ source }) => source !== data.source),
  };
}

function cardAfter({ cards, working }: Knowledge, ending: Ending): Card | undefined {
  const { source, status, hash, space, mayPass, chunker } = ending;
  const { root, stamp, upload, isIndexed } = working.get(source) ?? {};
  const before = cards.get(source);

  if (status === "gone") return before;
  if (isIndexed) return before && { ...before, space: space ?? before.space };

  const place = { root: root?.name, stamp, labels: (root ?? upload)?.labels ?? {} };
  if (status === "unchanged") return before && { ...before, ...place, mayPass: undefined };
  if (mayPass && before?.status === "indexed") return { ...before, mayPass };
  return { ...place, status, hash, space, mayPass, chunker };
}

function crawlOn(
  { root, followsLinks, working, queue, seen: met, isPartial, isCapped }: Knowledge,
  ending: Ending,
): Update {
  if (root?.type !== "site") return {};

  const { depth = 0 } = working.get(ending.source) ?? {};
  const links = followsLinks && depth < root.limits.depth ? (ending.links ?? []) : [];
  const fresh = [...new Set(links)].filter((link) => !met.get(link));
  const jobs = fresh
    .slice(0, Math.max(0, root.limits.pages - met.size))
    .map((source) => ({ source, depth: depth + 1 }));

  return {
    queue: enqueue(queue, jobs),
    seen: jobs.reduce((seen, { source }) => seen.set(source, true), met),
    isPartial: isPartial || ending.mayPass === true,
    isCapped: isCapped || jobs.length < fresh.length,
  };
}

function enqueue(queue: Table<Job>, jobs: Job[]): Table<Job> {
  return jobs.reduce((longer, job) => longer.set(String(longer.size), job), queue);
}
