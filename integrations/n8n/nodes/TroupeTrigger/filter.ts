import { type IPollFunctions, NodeOperationError } from "n8n-workflow";
import type { TroupeEvent } from "../../gateway/feed.ts";

const KINDS = ["agent", "workflow", "orchestrator", "conversation"];

const ENDINGS: Record<string, string[]> = {
  completed: ["completed"],
  failed: ["failed", "rejected"],
  ended: ["completed", "failed", "rejected", "cancelled"],
};

export interface Filter {
  /** What the gateway is asked for. */
  query: { types: string; run?: string };
  /** Which of those start the workflow. */
  keeps(event: TroupeEvent): boolean;
}

export function filterOf(context: IPollFunctions): Filter {
  const text = (name: string): string => String(context.getNodeParameter(name, "") ?? "").trim();
  const [choice, run] = [text("event"), text("run") || undefined];

  const endings = ENDINGS[choice]?.flatMap((ending) => KINDS.map((kind) => `${kind}.${ending}`));
  const types = endings?.join() ?? (choice === "other" ? text("types") : choice);
  if (!types) throw new NodeOperationError(context.getNode(), '"Types" is empty. Name some, or give * for all.');

  return {
    query: { types, run },

    // A fork's copy of an event did not happen again, and a child's ending is not its run's.
    keeps: ({ isCopy, stream }) => !isCopy && (!endings || !stream.includes("/") || stream === run),
  };
}
