import { MOST_TEXTS_EMBEDDED } from "../../commands/embedding.ts";
import { EMBED_PASSAGES, EXTRACT, type PassagesToEmbed, RECALL_PASSAGES } from "../../commands/knowledge.ts";
import { type FileReadRequest, type PageRequest, READ_FILE, READ_PAGE } from "../../commands/reading.ts";
import type { DocumentEvent, Received } from "../../events/document.ts";
import type { Effects } from "../effects.ts";
import { onEmbedded, onRead } from "./decide.ts";
import type { DocumentState } from "./machine.ts";

const SAFE = { type: "call", repeat: "safe", essence: () => null } as const;

export function effects({ value, context }: DocumentState): Effects<DocumentState, DocumentEvent> {
  const { received, title, passages, embedded, tries, retryAt } = context;
  if (!received) return [];

  if (value === "received") {
    const [to, request] = readingOf(received);
    return [{ ...SAFE, key: "read", to, input: () => request, settle: (outcome) => onRead(received, outcome) }];
  }

  if (value === "backingOff") {
    const settle = (): DocumentEvent[] => [{ type: "document.embedding.resumed", data: {} }];
    return [{ type: "timer", key: `backoff-${tries}`, at: retryAt, settle }];
  }

  const { embedding, caps = [] } = received;
  if (value !== "chunked" || !embedding) return [];

  const batch = passages.slice(embedded, embedded + MOST_TEXTS_EMBEDDED);
  return [
    {
      ...SAFE,
      key: `embed-${embedded}-${tries}`,
      to: EMBED_PASSAGES,
      input: (): PassagesToEmbed => ({ embedding, title, passages: batch, caps }),
      settle: (outcome, current, moment) => onEmbedded(embedding, outcome, current.context, moment),
    },
  ];
}

function readingOf({ base, source, origin, known }: Received): [subject: string, request: object] {
  switch (origin.type) {
    case "file":
      return [READ_FILE, { path: source, mayLeave: origin.mayLeave, known } satisfies FileReadRequest];
    case "page":
      return [READ_PAGE, { url: source, site: origin.site, limits: origin.limits, known } satisfies PageRequest];
    case "upload":
      return [EXTRACT, { source, base64: origin.base64, known }];
    case "index":
      return [RECALL_PASSAGES, { base, source }];
  }
}
