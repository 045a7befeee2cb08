import { formatDuration } from "../../../../events/duration.ts";
import type { Ending, Result } from "./run-command.ts";

export function succeeded({ ending }: Result): boolean {
  return ending.by === "exit" && ending.status === 0;
}

/** How a command ended, and what it printed. */
export function reportOn({ ending, output }: Result, timeout: number): string {
  return `${describe(ending, timeout)} ${output ? `Its output:\n${output}` : "It printed nothing."}`;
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
