import { type IPollFunctions, NodeOperationError } from "n8n-workflow";
import type { TroupeEvent } from "../../gateway/feed.ts";
import { ask, GatewayError } from "../../gateway/request.ts";

const KINDS = ["agent", "workflow", "orchestrator", "conversation"];
const REQUESTS = ["approval.requested", "question.asked", "outcome.unknown"];

const ENDINGS: Record<string, string[]> = {
  completed: ["completed"],
  failed: ["failed", "rejected"],
  ended: ["completed", "failed", "rejected", "cancelled"],
};

export interface Filter {
  /** What the gateway is asked for. */
  query: { types: string; run?: string };
  /** Which of those start the workflow. */
  keeps(event: TroupeEvent): Promise<boolean>;
}

export function filterOf(context: IPollFunctions): Filter {
  const text = (name: string): string => String(context.getNodeParameter(name, "") ?? "").trim();
  const [choice, run] = [text("event"), text("run") || undefined];

  const endings = ENDINGS[choice]?.flatMap((ending) => KINDS.map((kind) => `${kind}.${ending}`));
  const types = endings?.join() ?? (choice === "other" ? text("types") : choice);
  if (!types) throw new NodeOperationError(context.getNode(), '"Types" is empty. Name some, or give * for all.');

  return {
    query: { types, run },

    async keeps(event) {
      // A fork's copy of an event did not happen again, but the fork may wait on a request that it copied.
      if (event.isCopy) return REQUESTS.includes(event.type) && isOpen(context, event);

      // A child's ending is not its run's.
      return !endings || !event.stream.includes("/") || event.stream === run;
    },
  };
}

function isOpen(context: IPollFunctions, { correlationId, data }: TroupeEvent): Promise<boolean> {
  return ask<{ waiting: { id: string }[] }>(context, { path: `/api/runs/${encodeURIComponent(correlationId)}` }).then(
    ({ waiting }) => waiting.some(({ id }) => id === data.request),
    (error: unknown) => {
      if (error instanceof GatewayError && error.errorCode === "not_found") return false;
      throw error;
    },
  );
}
