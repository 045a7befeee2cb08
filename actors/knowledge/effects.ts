import { type FileRequest, LIST_FILES, LIST_SITE, type SiteRequest } from "../../commands/reading.ts";
import type { Origin, Received } from "../../events/document.ts";
import type { KnowledgeEvent, Root } from "../../events/knowledge.ts";
import { type CallEffect, type Effects, each } from "../effects.ts";
import type { Knowledge, Work } from "./context.ts";
import { isCurrent, onDocumentEnded, onListed } from "./decide.ts";
import type { KnowledgeState } from "./machine.ts";

export function effects({ value, context }: KnowledgeState): Effects<KnowledgeState, KnowledgeEvent> {
  if (value === "listing" && context.root) return [listing(context.root, context.listings)];

  return [
    each("documents", context.working, (work, source) => [
      {
        type: "child",
        key: work.key,
        kind: "document",
        start: () => ({ type: "document.launch", data: received(context, work) }),
        settle: (outcome, current: KnowledgeState) => onDocumentEnded(source, outcome, current.context),
      },
    ]),
  ];
}

function listing(root: Root, count: number): CallEffect<KnowledgeState, KnowledgeEvent> {
  const request: FileRequest | SiteRequest =
    root.type === "path" ? { path: root.name, mayLeave: root.mayLeave } : { site: root.name, limits: root.limits };

  return {
    type: "call",
    key: `list-${count}`,
    to: root.type === "path" ? LIST_FILES : LIST_SITE,
    input: () => request,
    repeat: "safe",
    settle: (outcome, { context }) => onListed(root, outcome, context),
  };
}

function received({ base, cards, terms, passes }: Knowledge, work: Work): Received {
  const { source, root, upload, embeds } = work;
  const card = cards.get(source);
  const labels = (root ?? upload ?? card)?.labels ?? {};
  const embedding = embeds ? terms.embedding : undefined;

  return {
    base,
    source,
    origin: originOf(work),
    labels,
    known: card?.status === "indexed" && isCurrent(card, labels) ? card.hash : undefined,
    embedding,
    caps: embedding && [{ account: `/pass-${passes}`, cap: terms.maxCost }],
  };
}

function originOf({ root, upload }: Work): Origin {
  if (upload) return { type: "upload", base64: upload.base64 };
  if (!root) return { type: "index" };

  return root.type === "path"
    ? { type: "file", mayLeave: root.mayLeave }
    : { type: "page", site: root.name, limits: root.limits };
}
