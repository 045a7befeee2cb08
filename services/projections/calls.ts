import { pathOf, rootOf } from "../../events/address.ts";
import type { Cause, Logged } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { isObject } from "../../events/json.ts";
import { RUN_KINDS } from "../../events/run.ts";
import type { BareRunEvent } from "../../events/run-event.ts";
import type { TableShape } from "../../infra/views/port.ts";
import type { RowFold, Rows } from "./projection.ts";
import { runEventsOf } from "./run-events.ts";
import { RUNS } from "./runs.ts";

/** One attempt at a call to a model or a tool, which was made and has ended. Every step writes one, so it is lean. */
interface CallRow {
  id: string;
  root: string;
  /** The id of the run that made it, less the root. */
  path: string;
  agent: string | null;
  model: string | null;
  tool: string | null;
  /** The code of its failure. */
  error: string | null;
  input_tokens: number;
  output_tokens: number;
  cost: number | null;
  ended_at: number;
  /** Null if its outcome was lost, and found out later. */
  duration_ms: number | null;
}

export const CALLS: TableShape<CallRow> = {
  name: "calls",
  columns: {
    root: "text",
    path: "text",
    agent: "text",
    model: "text",
    tool: "text",
    error: "text",
    input_tokens: "integer",
    output_tokens: "integer",
    cost: "real",
    ended_at: "integer",
    duration_ms: "integer",
  },
  indexes: [["root"]],
};

/** A call that has been asked for. Its result tells neither when it started nor, always, what was called. */
interface OpenCallRow {
  id: string;
  root: string;
  model: string | null;
  tool: string | null;
  /** Null until a host starts it, which a call that is denied or malformed never is. */
  started_at: number | null;
}

export const OPEN_CALLS: TableShape<OpenCallRow> = {
  name: "open_calls",
  columns: { root: "text", model: "text", tool: "text", started_at: "integer" },
  indexes: [["root"]],
};

/** An agent asks one model at a time, so all its turns share a name. */
const TURN = "turn";
/** What an effect's key adds to the name of its call. */
const TRY = /(~\d+)?(:edit-\d+)?(:retry-\d+)?$/;
const ASIDE = /:(screen|check)(@\d+)?$/;

type Commit = Logged<BareEvent>;
type Asked = { call: string; model?: string; tool?: string };
type End = { call: string } & Partial<Pick<CallRow, "model" | "error" | "input_tokens" | "output_tokens" | "cost">>;

export const foldCalls: RowFold = async (commit, rows) => {
  if (!RUN_KINDS.includes(commit.kind)) return;

  const causes: Cause[] = [];
  for (const cause of commit.causes) for (let count = 0; count < cause.events; count++) causes.push(cause);

  for (const [index, event] of runEventsOf(commit).entries()) {
    const asked = askedFor(event);
    if (asked?.model || asked?.tool) open(commit, asked, rows);
    if (event.type === "agent.budget.reached" || event.type === "agent.call.stopped")
      await time(commit, TURN, null, rows);

    const end = endIn(event);
    if (end) await close(commit, index, causes[index], end, rows);
  }

  // A call that is started again, as after a crash, is timed from then.
  for (const [move, key] of commit.changes) {
    if (move === "start" && !ASIDE.test(key)) await time(commit, callOf(commit, key), commit.at, rows);
  }
};

function callOf({ kind }: Commit, key: string): string {
  return kind === "agent" && key.startsWith(`${TURN}-`) ? TURN : key.replace(TRY, "");
}

function open({ stream }: Commit, { call, model, tool }: Asked, rows: Rows): void {
  const id = `${stream} ${call}`;
  rows.put(OPEN_CALLS, { id, root: rootOf(stream), model: model ?? null, tool: tool ?? null, started_at: null });
}

async function time({ stream }: Commit, call: string, started_at: number | null, rows: Rows): Promise<void> {
  const row = await rows.get(OPEN_CALLS, `${stream} ${call}`);
  if (row) rows.put(OPEN_CALLS, { ...row, started_at });
}

async function close(commit: Commit, index: number, cause: Cause | undefined, end: End, rows: Rows): Promise<void> {
  const { stream, position, at, copyOf } = commit;
  const { call, model, error = null, input_tokens = 0, output_tokens = 0, cost = 0 } = end;

  const opened = await rows.get(OPEN_CALLS, `${stream} ${call}`);
  if (!opened) return;
  rows.delete(OPEN_CALLS, opened.id);

  // A fork did not make the calls that it copied, or whose results it was given.
  const isBorrowed = copyOf !== undefined || (isObject(cause?.given) && cause.given.isBorrowed === true);
  if (isBorrowed || opened.started_at === null) return;

  const isTimed = cause?.effect !== undefined && !ASIDE.test(cause.effect);
  rows.put(CALLS, {
    id: `${position.replace(/^0+/, "")}.${index}`,
    root: opened.root,
    path: pathOf(stream),
    agent: (await rows.get(RUNS, stream))?.agent ?? null,
    model: model ?? opened.model,
    tool: opened.tool,
    error,
    input_tokens,
    output_tokens,
    cost,
    ended_at: at,
    duration_ms: isTimed ? Math.max(0, at - opened.started_at) : null,
  });
}

/** In a fork, a call may be started only to be told that it needs approval, so that request opens it afresh. */
function askedFor({ type, data }: BareRunEvent): Asked | undefined {
  switch (type) {
    case "agent.turn.started":
    case "agent.retry.started":
    case "agent.compaction.started":
      return { call: TURN, model: data.model };

    case "agent.tool.requested":
    case "diagnosis.try.started":
    case "undo.call.started":
    case "approval.requested":
      return data;
    case "workflow.step.started":
      return { call: data.step, tool: data.tool };
    default:
      return undefined;
  }
}

function endIn({ type, data }: BareRunEvent): End | undefined {
  switch (type) {
    case "agent.replied":
    case "agent.compacted": {
      const { model, usage, cost } = data;
      return { call: TURN, model, input_tokens: usage.input, output_tokens: usage.output, cost };
    }
    case "agent.model.failed":
      return { call: TURN, model: data.model, error: data.error.code };
    // A failure that ends the run has no event of its own.
    case "agent.failed":
    case "agent.loop.abandoned":
      return { call: TURN, error: data.error?.code ?? "cancelled" };

    case "agent.tool.completed":
    case "diagnosis.try.completed":
    case "undo.call.completed":
      return { call: data.call };
    case "agent.tool.failed":
    case "diagnosis.try.failed":
    case "undo.call.failed":
    case "diagnosis.requested":
      return { call: data.call, error: data.error.code };

    case "workflow.step.completed":
      return { call: data.step };
    case "workflow.try.failed":
    case "workflow.step.bypassed":
    case "workflow.step.failed":
      return { call: data.step, error: data.error.code };
    default:
      return undefined;
  }
}
