import { addresseeOf, rootOf } from "../../events/address.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { KnowledgeEvent } from "../../events/knowledge.ts";
import type { TableShape } from "../../infra/views/port.ts";
import { onlyFor, type RowFold } from "./projection.ts";

/** Where one document of a knowledge base stands. */
export interface DocumentRow {
  id: string;
  root: string;
  base: string;
  source: string;
  status: "indexed" | "skipped" | "failed" | "removed";
  reason: string | null;
  passages: number;
  updated_at: number;
}

export const DOCUMENTS: TableShape<DocumentRow> = {
  name: "documents",
  columns: {
    root: "text",
    base: "text",
    source: "text",
    status: "text",
    reason: "text",
    passages: "integer",
    updated_at: "integer",
  },
  indexes: [["base", "source"], ["root"]],
};

const isOfDocument = ({ type }: BareEvent): boolean => type.includes("document.");

export const foldDocuments: RowFold = onlyFor(isOfDocument, async ({ kind, stream, events, at }, rows) => {
  if (kind !== "knowledge") return;
  const base = addresseeOf(stream);

  for (const { type, data } of events as KnowledgeEvent[]) {
    if (type !== "knowledge.document.ended" && type !== "document.removed") continue;

    const row = {
      id: `${base} ${data.source}`,
      root: rootOf(stream),
      base,
      source: data.source,
      reason: null,
      passages: 0,
      updated_at: at,
    };
    if (type === "document.removed") {
      rows.put(DOCUMENTS, { ...row, status: "removed" });
      continue;
    }

    const { status, reason = null, isTransient, passages = 0, embeddingError } = data;
    const before = status === "unchanged" || isTransient ? await rows.get(DOCUMENTS, row.id) : undefined;

    if (before?.status === "indexed") {
      rows.put(DOCUMENTS, { ...before, reason: reason && `This is an earlier version. ${reason}` });
    } else if (status === "indexed") {
      rows.put(DOCUMENTS, {
        ...row,
        status,
        passages,
        reason: embeddingError ? `It has no vectors. ${embeddingError.message}` : null,
      });
    } else if (status === "skipped" || status === "failed") {
      rows.put(DOCUMENTS, { ...row, status, reason });
    }
  }
});
