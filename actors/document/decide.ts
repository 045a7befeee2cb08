import type { DocumentCommand, PassagesEmbedded } from "../../commands/knowledge.ts";
import type { Outcome } from "../../commands/letter.ts";
import type { Reading } from "../../commands/reading.ts";
import type { DocumentEvent, Received } from "../../events/document.ts";
import { type EmbeddingModel, spaceOf } from "../../events/passage.ts";
import type { Moment } from "../effects.ts";
import type { Document, DocumentState } from "./machine.ts";

const PASSING = ["rate_limit", "overload", "connection", "timeout", "busy", "cooling", "unserved"];
const MOST_FAILURES = 5;
const FIRST_BACKOFF = 500;
/** Past this, the document is better found by its words alone until the next sync. */
const LONGEST_WAIT = 2 * 60_000;

export function decide({ value }: DocumentState, { data }: DocumentCommand): DocumentEvent[] {
  return value === "idle" ? [{ type: "document.received", data }] : [];
}

export function proceed({ value, context }: DocumentState): DocumentEvent[] {
  const { received, hash, links, passages, embedded, cost, embeddingError } = context;
  if (value !== "chunked" || !received) return [];

  const { source, embedding } = received;
  if (embedding && embedded < passages.length && !embeddingError) return [];

  const space = embedding && !embeddingError ? spaceOf(embedding) : undefined;
  const data = { source, hash, passages: passages.length, space, embeddingError, cost: cost || undefined, links };
  return [{ type: "document.indexed", data }];
}

export function onRead({ source, labels }: Received, outcome: Outcome): DocumentEvent[] {
  if (outcome.status !== "done") {
    const reason = outcome.status === "failed" ? outcome.error.message : "Its reader gave no answer.";
    return [{ type: "document.failed", data: { source, reason, isTransient: true } }];
  }

  const reading = outcome.value as Reading;
  if (reading.status !== "extracted") {
    const { status, ...data } = reading;
    return [{ type: `document.${status}`, data: { ...data, source } }];
  }

  const { hash, format, links, title, passages } = reading;
  return [
    { type: "document.extracted", data: { hash, format, links } },
    { type: "document.chunked", data: { source, title, labels, passages } },
  ];
}

export function onEmbedded(
  embedding: EmbeddingModel,
  outcome: Outcome,
  { failures }: Document,
  { now }: Moment,
): DocumentEvent[] {
  if (outcome.status === "unknown") return [];
  if (outcome.status === "done") {
    return [
      {
        type: "document.embedded",
        data: { space: spaceOf(embedding), ...(outcome.value as unknown as PassagesEmbedded) },
      },
    ];
  }

  const { error } = outcome;
  const wait = Math.max(error.retryAfter ?? 0, FIRST_BACKOFF * 2 ** failures);
  const isWorthWaiting = PASSING.includes(error.code) && failures < MOST_FAILURES && wait <= LONGEST_WAIT;

  return [{ type: "document.embedding.failed", data: { error, until: isWorthWaiting ? now + wait : undefined } }];
}
