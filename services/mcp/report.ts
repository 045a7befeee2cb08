import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { RunSummary } from "../runs/summary.ts";
import { needsPerson, type Question } from "../runs/waits.ts";
import { resultOf } from "./offer.ts";

const MOST_WAITS = 20;
const FAILURES = ["failed", "rejected", "cancelled", "quarantined"];

/** Where a run stands, and what the calling model can do about it. */
export function reportOf(summary: RunSummary): CallToolResult {
  const { id, status, output, error, waiting, usage } = summary;
  const report = { id, status, output, error, waiting: waiting.slice(0, MOST_WAITS), usage, next: adviceOn(summary) };

  return resultOf(report, FAILURES.includes(status));
}

/** In a cluster, a start that no host has taken yet. */
export function queuedReport(id: string, reason: string): CallToolResult {
  return resultOf({ id, status: "queued", next: `${reason} Do not start it again. Call run_status later.` });
}

function adviceOn({ id, status, endedAt, waiting }: RunSummary): string | undefined {
  if (endedAt || status === "quarantined") return undefined;

  const question = waiting.find(needsPerson);
  if (!question) return "It has not ended. Do not start it again. Call run_status with its id to wait for it.";

  const command = commandFor(question, id);
  return `It waits for a person, and you cannot answer for them. Tell the user what it waits for, and that they can answer in the project's folder with: ${command}. Afterwards, call run_status.`;
}

function commandFor({ kind }: Question, run: string): string {
  switch (kind) {
    case "approval":
      return `troupe approve ${run} (or deny)`;
    case "message":
      return `troupe say ${run} TEXT`;
    case "unknown":
      return `troupe resolve ${run} --done OUTPUT (or --retry, or --failed)`;
    case "budget":
      return `troupe resume ${run} --max-cost USD`;
  }
}
