import type { Extraction } from "../../../commands/reading.ts";
import { messageOf } from "../../../events/failure.ts";

/** What a parser gets out of a document. */
export type Content = Omit<Extract<Extraction, { status: "extracted" }>, "status" | "hash">;

export type Refusal = Exclude<Extraction, { status: "extracted" }>;

export function skipped(reason: string): Refusal {
  return { status: "skipped", reason };
}

export function unreadable(reason: string): Refusal {
  return { status: "failed", reason };
}

export function unreadableForNow(reason: string): Refusal {
  return { status: "failed", reason, isTransient: true };
}

export const BINARY = skipped("Binary: it is neither text nor a PDF or DOCX document.");
export const ENCRYPTED = "Encrypted: it needs a password. Save a copy without one.";

export function brokeDown(error: unknown): string {
  return `Unreadable: its parser broke down (${messageOf(error)}). Save it again.`;
}

export function corrupt(format: string): string {
  return `Corrupt: it cannot be read as a ${format} file. Save or download it again.`;
}
