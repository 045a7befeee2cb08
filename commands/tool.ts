import type { Cap } from "../events/budget.ts";
import type { Json } from "../events/json.ts";
import type { Workspace } from "../events/run.ts";

/** What a call effect asks of a tool. */
export interface ToolRequest {
  tool: string;
  /** As the run knows it. */
  isReadOnly?: boolean;
  /** `screen` asks whether the call needs approval, and `check` whether a lost call happened. */
  action: "screen" | "run" | "check";
  input: Json;
  approved: boolean;
  /** The role that it was approved under. */
  role?: string;
  allow: string[];
  workspace?: Workspace;
  caps?: Cap[];
  /** Absent where a workflow's author, and not a model, chose the arguments. */
  caller?: { agent?: string; knowledge: string[] };
  /** Milliseconds, in place of the tool's own. */
  timeout?: number;
  /** With this, `run` takes that call back. */
  undoes?: { run: string; key: string; output: Json };
}

/** The answer to `screen`: why a person must be asked, or else whether one already said yes. */
export type Screening = ({ reason: string; scope?: string; expires?: number } | { approved: boolean }) & {
  role?: string;
};

/** The answer to `check`: null if the tool found no trace of the call. */
export type Trace = { output: Json } | null;

/** The bus subject that says whether a person has answered "always" to a tool and scope, anywhere in a tree. */
export const STANDING_APPROVALS = "approvals";

export interface ApprovalQuery {
  stream: string;
  tool: string;
  scope: string;
  role?: string;
}

/** `mcp:github`, for that name itself and for `mcp:github.create_issue`. Undefined for any other tool. */
export function toolsetOf(tool: string): string | undefined {
  return /^(mcp|api|db):[^.]*/.exec(tool)?.[0];
}

/** The bus subject on which a tool is served. Those of a toolset share one. */
export function toolSubject(tool: string): string {
  return `tool:${toolsetOf(tool) ?? tool}`;
}

export const SHELL = "shell";

/** The built-in tools that change one file, and nothing else. */
export const FILE_WRITERS: readonly string[] = ["write_file", "edit_file"];
