import { rootOf } from "../../events/address.ts";
import { kindOfRequest, type Opening, opensRequest, type RequestKind } from "../../events/call.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { envelopesOf } from "../../events/envelope.ts";
import type { Json } from "../../events/json.ts";
import type { BareRunEvent } from "../../events/run-event.ts";
import type { TableShape } from "../../infra/views/port.ts";
import { onlyFor, type RowFold } from "./projection.ts";
import { runEventsOf } from "./run-events.ts";

/** Something that a person was asked. */
export interface RequestRow {
  id: string;
  root: string;
  /** The run that asks, which may be a child. */
  run: string;
  request: string;
  kind: RequestKind;
  tool: string | null;
  input: Json;
  /** Why a call needs approval, or what a step or an agent asks. */
  reason: string | null;
  scope: string | null;
  role: string | null;
  expires_at: number | null;
  status: "open" | "granted" | "always" | "denied" | "answered" | "expired" | "withdrawn" | "resolved";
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
    role: "text",
    expires_at: "integer",
    status: "text",
    answered_by: "text",
    position: "text",
  },
  indexes: [["root", "status"]],
};

export function requestKey(stream: string, request: string): string {
  return `${rootOf(stream)}/${request}`;
}

const isOfRequest = ({ data }: BareEvent): boolean => "request" in data;

export const foldRequests: RowFold = onlyFor(isOfRequest, async (commit, rows) => {
  const { stream } = commit;
  if (runEventsOf(commit).length === 0) return;

  for (const envelope of envelopesOf(commit)) {
    const event = envelope as BareRunEvent;
    if (!("request" in event.data)) continue;

    if (opensRequest(event)) {
      rows.put(REQUESTS, { ...requestRowOf(stream, event), position: envelope.position });
      continue;
    }

    const row = await rows.get(REQUESTS, requestKey(stream, event.data.request));
    if (row) rows.put(REQUESTS, { ...row, status: answerIn(event, commit), answered_by: envelope.causationId });
  }
});

export function requestRowOf(stream: string, opening: Opening): Omit<RequestRow, "position"> {
  const { request } = opening.data;
  const given: Partial<Extract<Opening, { type: "approval.requested" }>["data"]> & { question?: string } = opening.data;
  const { tool = null, input = null, question = null, reason = question, scope = null, role = null, expiresAt } = given;

  return {
    id: requestKey(stream, request),
    root: rootOf(stream),
    run: stream,
    request,
    kind: kindOfRequest(opening),
    tool,
    input,
    reason,
    scope,
    role,
    expires_at: expiresAt === undefined ? null : Math.ceil(expiresAt),
    status: "open",
    answered_by: null,
  };
}

/** The last word of the event's type. An "always" was for one run, and not for its forks. */
function answerIn({ type, data }: BareRunEvent, { copyOf }: { copyOf?: string }): RequestRow["status"] {
  return type === "approval.granted" && data.always && !copyOf
    ? "always"
    : (type.split(".")[1] as RequestRow["status"]);
}
