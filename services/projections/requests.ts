import { rootOf } from "../../events/address.ts";
import { envelopesOf } from "../../events/envelope.ts";
import type { Json } from "../../events/json.ts";
import type { TableShape } from "../../infra/views/port.ts";
import type { RowFold } from "./projection.ts";
import { type RunEvent, runEventsOf } from "./run-events.ts";

/** Something that a person was asked. */
export interface RequestRow {
  id: string;
  root: string;
  /** The run that asks, which may be a child. */
  run: string;
  request: string;
  kind: "approval" | "unknown";
  tool: string;
  input: Json;
  reason: string | null;
  scope: string | null;
  status: "open" | "granted" | "always" | "denied" | "withdrawn" | "resolved";
  /** The id of the command that answered it. */
  answered_by: string | null;
  position: string;
}

export const REQUESTS: TableShape<RequestRow> = {
  name: "requests",
  columns: {
    root: "text",
    run: "text",
    request: "text",
    kind: "text",
    tool: "text",
    input: "json",
    reason: "text",
    scope: "text",
    status: "text",
    answered_by: "text",
    position: "text",
  },
  indexes: [["root", "status"]],
};

export function requestKey(stream: string, request: string): string {
  return `${rootOf(stream)}/${request}`;
}

export const foldRequests: RowFold = async (commit, rows) => {
  const { stream } = commit;
  if (!runEventsOf(commit).some(({ data }) => "request" in data)) return;

  for (const envelope of envelopesOf(commit)) {
    const event = envelope as RunEvent;
    if (!("request" in event.data)) continue;
    const id = requestKey(stream, event.data.request);

    if (event.type === "approval.requested" || event.type === "outcome.unknown") {
      const { request, tool, input } = event.data;
      const { reason = null, scope = null } = event.type === "approval.requested" ? event.data : {};
      const kind = event.type === "approval.requested" ? "approval" : "unknown";

      rows.put(REQUESTS, {
        id,
        root: rootOf(stream),
        run: stream,
        request,
        kind,
        tool,
        input,
        reason,
        scope,
        status: "open",
        answered_by: null,
        position: envelope.position,
      });
      continue;
    }

    const row = await rows.get(REQUESTS, id);
    if (row) rows.put(REQUESTS, { ...row, status: answerIn(event), answered_by: envelope.causationId });
  }
};

function answerIn({ type, data }: RunEvent): RequestRow["status"] {
  if (type === "approval.granted") return data.always ? "always" : "granted";
  if (type === "approval.denied") return "denied";
  return type === "approval.withdrawn" ? "withdrawn" : "resolved";
}
