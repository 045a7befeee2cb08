import { formatDuration } from "../../../../events/duration.ts";
import type { Ending, Result } from "./run-command.ts";

const MOST_NAMED = 10;
const HINDRANCES = [
  /read-only file system|EROFS|resource busy|EBUSY/i,
  /EAI_AGAIN|ENOTFOUND|not resolve|name resolution|service not known/i,
  /ECONNREFUSED|E(NET|HOST)UNREACH|unreachable|connection refused|(failed to|unable to|not|n't) connect|fetch failed/i,
];

export function succeeded({ ending }: Result): boolean {
  return ending.by === "exit" && ending.status === 0;
}

/** How a command ended, and what it printed. */
export function reportOn({ ending, output, displaced = [] }: Result, timeout: number): string {
  const printed = output ? `Its output:\n${output}` : "It printed nothing.";
  return `${describe(ending, timeout)}${noteOn(displaced)} ${printed}`;
}

/** For a command that the sandbox seems to have stopped. */
export function hintOn(result: Result, wayOut: string): string {
  const isHindered =
    result.displaced !== undefined && !succeeded(result) && HINDRANCES.some((sign) => sign.test(result.output));
  return isHindered ? `\n[It ran in the sandbox, which limits writes and the network. ${wayOut}]` : "";
}

export function listOf(paths: string[]): string {
  return paths.slice(0, MOST_NAMED).join(", ") + (paths.length > MOST_NAMED ? ", …" : "");
}

function noteOn(displaced: string[]): string {
  if (displaced.length === 0) return "";
  return ` It may not create protected paths, so these were moved to .troupe/displaced/: ${listOf(displaced)}.`;
}

function describe(ending: Ending, timeout: number): string {
  switch (ending.by) {
    case "exit":
      return `The command exited with status ${ending.status}.`;
    case "signal":
      return `The command was ended by ${ending.signal}.`;
    case "timeout":
      return `The command timed out after ${formatDuration(timeout)} and was stopped. If it needs longer, raise timeout.`;
    case "cancel":
      return "The command was cancelled and stopped.";
  }
}
