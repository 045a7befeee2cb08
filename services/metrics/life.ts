import { Failure } from "../../events/failure.ts";
import { isObject } from "../../events/json.ts";
import { isEnding } from "../../events/run.ts";
import type { Append } from "../kernel/host.ts";

/** An actor from its first event to its last, on whichever hosts it ran. */
export interface Life {
  /** Of the agent or workflow, or else the kind. */
  name: string;
  status: string;
  error: Failure | undefined;
  startedAt: number;
  endedAt: number;
}

/** Only one commit ends an actor, and only one host makes it. */
export function lifeEndedBy({ commit, before, after }: Append): Life | undefined {
  if (after?.state.status !== "done" || before?.state.status === "done") return undefined;

  const { type, data, at = commit.at } = after.opening ?? {};
  const name = type === `${commit.kind}.started` ? data?.[commit.kind] : undefined;
  const { output, value } = after.state;

  // A fork's copied events are older than it is.
  const startedAt = Math.max(at, after.origin.fork?.madeAt ?? 0);

  return {
    name: typeof name === "string" ? name : commit.kind,
    status: isEnding(value) ? value : "completed",
    error: isObject(output) && output.error ? Failure.safeParse(output.error).data : undefined,
    startedAt,
    endedAt: Math.max(startedAt, commit.at),
  };
}
