// The search index as a fold of the log. It needs no file and no model.
import { addresseeOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import type { DocumentEvent } from "../../events/document.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { KnowledgeEvent } from "../../events/knowledge.ts";
import type { Memory, MemoryEvent, Note } from "../../events/memory.ts";
import type { Labels, Passage } from "../../events/passage.ts";
import type { IndexChange } from "../../infra/search/port.ts";
import { digest } from "../kernel/codec.ts";
import { unpack } from "../models/vectors.ts";

export const INDEXED_KINDS = ["knowledge", "document", "memory"];

export function baseCollection(base: string): string {
  return `knowledge ${base}`;
}

/** Each subject has a collection of its own, so no query can reach across. */
export function memoryCollection(subject: string | undefined): string {
  return `memory ${JSON.stringify(subject ?? null)}`;
}

export function isMemoryCollection(collection: string): boolean {
  return collection.startsWith("memory ");
}

/** What is embedded of a passage. Its title and headings say what it is about. */
export function embeddedText(title: string | undefined, { heading, text }: Passage): string {
  return [title, heading, text].filter(Boolean).join("\n");
}

export function keyOf(text: string): string {
  return digest(text, 22);
}

export function passageOf({ text, about }: Note): Passage {
  return { text, heading: about };
}

/** The same for entries that repeat each other. */
export function printOf({ kind, agent, text }: Note): string {
  return keyOf(JSON.stringify([kind, agent, text]));
}

/** Only plain values can be filtered by. They count as text, which is all that a command line has. */
export function metadataLabels(metadata: Note["metadata"] = {}): Labels {
  const plain = Object.entries(metadata).filter(([, value]) => typeof value !== "object");
  return Object.fromEntries(plain.map(([name, value]) => [`metadata.${name}`, String(value)]));
}

export function changesIn({ kind, stream, events, at }: Logged<BareEvent>): IndexChange[] {
  const name = addresseeOf(stream);

  if (kind === "memory") return (events as MemoryEvent[]).flatMap((event) => ofMemory(name, event, at));
  return (events as (DocumentEvent | KnowledgeEvent)[]).flatMap((event) => ofBase(baseCollection(name), event));
}

function ofBase(collection: string, { type, data }: DocumentEvent | KnowledgeEvent): IndexChange[] {
  switch (type) {
    case "document.chunked": {
      const passages = data.passages.map((passage) => ({ ...passage, key: keyOf(embeddedText(data.title, passage)) }));
      return [{ type: "put", collection, ...data, passages }];
    }
    case "document.embedded":
      return [{ type: "vectors", collection, space: data.space, keys: data.keys, vectors: unpack(data.vectors) }];
    case "document.skipped":
    case "document.failed":
      return data.isTransient ? [] : [{ type: "remove", collection, source: data.source }];
    case "document.removed":
      return [{ type: "remove", collection, source: data.source }];
    case "knowledge.model.adopted":
      return [{ type: "adopt", collection, space: data.space }];
    default:
      return [];
  }
}

function ofMemory(id: string, { type, data }: MemoryEvent, at: number): IndexChange[] {
  const collection = memoryCollection(data.subject);
  if (type === "memory.removed") return [{ type: "remove", collection, source: id }];
  if (type !== "memory.added") return [];

  const { embedded, ...note } = data;
  const memory: Memory = { id, at: new Date(at).toISOString(), ...note };
  const passage = passageOf(note);
  const key = keyOf(embeddedText(undefined, passage));
  const labels = { ...metadataLabels(note.metadata), kind: note.kind, agent: note.agent ?? "", print: printOf(note) };

  const put: IndexChange = {
    type: "put",
    collection,
    source: id,
    labels,
    extra: JSON.stringify(memory),
    passages: [{ ...passage, key }],
  };
  if (!embedded) return [put];
  return [put, { type: "vectors", collection, space: embedded.space, keys: [key], vectors: unpack(embedded.vectors) }];
}
