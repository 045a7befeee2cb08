import type { Json } from "../events/json.ts";

/** What a call effect asks of a tool. */
export interface ToolRequest {
  /** `screen` asks whether the call needs approval, and `check` whether a lost call happened. */
  action: "screen" | "run" | "check";
  input: Json;
  approved: boolean;
  allow: string[];
}

/** The answer to `screen`: why a person must be asked, or else whether one already said "always". */
export type Screening = { reason: string; scope?: string } | { approved: boolean };

/** The answer to `check`: null if the tool found no trace of the call. */
export type Finding = { output: Json } | null;

/** The bus subject that says whether a person has answered "always" to a tool and scope, anywhere in a tree. */
export const STANDING_APPROVALS = "approvals";

export interface ApprovalQuery {
  stream: string;
  tool: string;
  scope: string;
}

/** The bus subject on which a tool is served. */
export function toolSubject(tool: string): string {
  return `tool:${tool}`;
}
