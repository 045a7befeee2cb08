// A run's summary, in words for anyone.
import { formatDuration } from "../../../events/duration.ts";
import type { RunSummary, Wait } from "../../client/index.ts";
import { clip } from "../../text/clip.ts";
import { costText } from "../../text/figures.ts";

const KINDS: Record<string, string> = { orchestrator: "Goal", conversation: "Chat", undo: "Undo" };

export function titleOf({ kind, task, name }: RunSummary): string {
  if (kind === "undo") return `Undo of ${task}`;
  return clip(task ?? "", 160) || name;
}

export function kindOf({ kind, name, task }: RunSummary): string {
  const word = KINDS[kind] ?? kind.replace(/^./, (first) => first.toUpperCase());
  return name === kind || task === null ? word : `${word} ${name}`;
}

export function durationOf({ startedAt, endedAt }: RunSummary, now: number): string {
  return formatDuration(Math.max(0, (endedAt ? Date.parse(endedAt) : now) - Date.parse(startedAt)));
}

/** What it waits for, or why it stopped. */
export function noteOn(run: RunSummary): string | undefined {
  const [first, ...others] = run.waiting;

  if (run.status === "interrupted") return "No process is driving it";
  if (!first) return run.error ?? undefined;
  return (
    (isTurnOfUser(first, run) ? "Your turn" : waitInWords(first)) +
    (others.length > 0 ? `, and ${others.length} more` : "")
  );
}

export function isTurnOfUser(wait: Wait, { id, kind }: RunSummary): boolean {
  return kind === "conversation" && wait.kind === "message" && wait.run === id;
}

export function waitInWords(wait: Wait): string {
  switch (wait.kind) {
    case "approval":
      return wait.tool ? `Needs approval to call ${wait.tool}` : `Needs approval: ${clip(wait.reason, 100)}`;
    case "message":
      return `Needs an answer: ${clip(wait.question, 100)}`;
    case "unknown":
      return `Needs to know whether ${wait.tool} took effect`;
    case "budget":
      return `Has reached its cap of ${costText(wait.maxCost)}`;
    case "timer":
      return `Sleeps until ${new Date(wait.until).toLocaleString()}`;
    case "cooldown":
      return `Waits out a cooldown, until ${new Date(wait.until).toLocaleString()}`;
    case "host":
      return `Needs a host for ${wait.actors}`;
  }
}
