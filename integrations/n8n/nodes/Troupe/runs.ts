// Commands to runs, and waiting for them.
import type { IDataObject } from "n8n-workflow";
import type { Item } from "./item.ts";
import { Patience } from "./patience.ts";

const OVER = ["completed", "failed", "rejected", "cancelled", "quarantined"];
const FOR_PEOPLE = ["approval", "message", "unknown", "budget"];

/** In seconds: for a request that waits for no run, for one look at a run, and for a whole wait. */
export const BRIEFLY = 8;
const LONGEST_LOOK = 30;
const LONGEST_WAIT = 86_400;

export interface Command {
  type: string;
  /** Without it, the run is named after the command's id. */
  to: string | undefined;
  data: IDataObject;
}

export type Accepted = { status: "committed"; answer?: IDataObject[] } | { status: "queued"; reason: string };

type Until = "now" | "rest" | "end";
type Summary = IDataObject & { status: string; waiting: { kind: string }[] };

/** Gives the run's summary, after the wait that the item asks for. */
export async function command(item: Item, given: Command): Promise<IDataObject> {
  const id = item.idFor(given);
  const body = { ...given, id, to: given.to ?? id };
  const until = item.value<Until>("waitFor", "now");
  const patience = patienceFor(item, until);

  // A queued command is lost if NATS loses its storage. Sending it again is how to learn that it is in the log.
  for (;;) {
    const reply = await patience.ask<Accepted>({ path: "/api/commands", body });
    if (reply.status === "committed") return follow(item, body.to, until, patience);

    if (until === "now") return { id: body.to, status: "queued", reason: reply.reason };
    if (!(await patience.pause())) item.refuse(`Run "${body.to}" is still queued. ${reply.reason}`);
  }
}

export async function follow(
  item: Item,
  run: string,
  until: Until,
  patience = patienceFor(item, until),
): Promise<IDataObject> {
  const path = `/api/runs/${encodeURIComponent(run)}`;

  for (;;) {
    const timeout = Math.min(Math.ceil(patience.secondsLeft), LONGEST_LOOK);
    const summary = await patience.ask<Summary>({ path, query: { until, timeout } });
    if (hasReached(summary, until)) return withoutEmptyError(summary);

    if (!(await patience.pause())) {
      item.refuse(
        `Run "${run}" is still ${summary.status}, and has not been cancelled. Raise "Timeout", or wait again.`,
      );
    }
  }
}

function patienceFor(item: Item, until: Until): Patience {
  const seconds = until === "now" ? BRIEFLY : Number(item.value("timeout", 300));
  if (!(seconds >= 1 && seconds <= LONGEST_WAIT)) item.refuse('"Timeout" must be from 1 to 86,400 seconds.');

  return new Patience(item.context, seconds);
}

function hasReached({ status, waiting }: Summary, until: Until): boolean {
  if (until === "now" || OVER.includes(status)) return true;

  const isUpToPerson = waiting.length > 0 && waiting.every(({ kind }) => FOR_PEOPLE.includes(kind));
  return until === "rest" && isUpToPerson && status !== "running";
}

/** In older versions of n8n, "Retry On Fail" takes even a null `error` for a failure. */
function withoutEmptyError(summary: Summary): IDataObject {
  const { error, errorCode, ...rest } = summary;
  return error === null ? rest : { ...rest, error, errorCode };
}
