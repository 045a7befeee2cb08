import { type FileRequest, LIST_FILES, LIST_SITE, type SiteRequest } from "../../commands/reading.ts";
import type { Origin, Received } from "../../events/document.ts";
import type { KnowledgeEvent } from "../../events/knowledge.ts";
import { type CallEffect, type Effects, each } from "../effects.ts";
import { type Knowledge, siteOf, type Work } from "./context.ts";
import { isCurrent, onListed } from "./listing.ts";
import type { KnowledgeState } from "./machine.ts";
import { onDocumentEnded } from "./proceed.ts";

export function effects({ value, context }: KnowledgeState): Effects<KnowledgeState, KnowledgeEvent> {
  if (value === "listing") return [listing(context)];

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

function listing(knowledge: Knowledge): CallEffect<KnowledgeState, KnowledgeEvent> {
  const site = siteOf(knowledge);
  const paths = (): FileRequest[] =>
    knowledge.batch.flatMap(({ root }) => (root.type === "path" ? { path: root.name, mayLeave: root.mayLeave } : []));

  return {
    type: "call",
    key: `list-${knowledge.listings}`,
    to: site ? LIST_SITE : LIST_FILES,
    input: (): SiteRequest | FileRequest[] => (site ? { site: site.name, limits: site.limits } : paths()),
    essence: () => null,
    repeat: "safe",
    settle: (outcome, { context }) => onListed(outcome, context),
  };
}

function received({ base, cards, terms }: Knowledge, work: Work): Received {
  const { source, labels, embeds, cap } = work;
  const card = cards.get(source);
  const embedding = embeds ? terms.embedding : undefined;

  return {
    base,
    source,
    origin: originOf(work),
    labels,
    known: card?.status === "indexed" && isCurrent(card, labels) ? card.hash : undefined,
    embedding,
    caps: embedding && [cap],
  };
}

function originOf({ reader, upload }: Work): Origin {
  if (upload) return { type: "upload", base64: upload.base64 };
  if (!reader) return { type: "index" };

  return reader.type === "path"
    ? { type: "file", mayLeave: reader.mayLeave }
    : { type: "page", site: reader.name, limits: reader.limits };
}
