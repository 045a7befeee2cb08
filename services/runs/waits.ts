// What a run is waiting for.
import { idOf, rootOf } from "../../events/address.ts";
import type { Shortfall } from "../../events/budget.ts";
import type { Json } from "../../events/json.ts";
import type { PauseRow } from "../projections/pauses.ts";
import type { RequestRow } from "../projections/requests.ts";

/** `run` is the one that waits, which may be a child. */
export type Wait = { id: string; run: string } & (
  | {
      kind: "approval";
      /** Null for the approval step of a workflow, whose question is the `reason`. */
      tool: string | null;
      input: Json;
      reason: string;
      /** What an answer of "always" would cover, where that is offered. */
      scope?: string;
      role?: string;
      expiresAt?: string;
    }
  | { kind: "message"; question: string; expiresAt?: string }
  | { kind: "unknown"; tool: string; input: Json; role?: string }
  | { kind: "timer" | "cooldown"; until: string; reason: string }
  /** Dollars. `run` is the one whose cap it is. `lost` is the part of `counted` for calls that were cut off. */
  | { kind: "budget"; maxCost: number; counted: number; lost: number; needs: number }
  /** `needs` is what to give `troupe host --actors`. */
  | { kind: "host"; needs: string }
);

export type WaitOf<Kind> = Extract<Wait, { kind: Kind }>;
export type Question = WaitOf<"approval" | "message" | "unknown" | "budget">;

export function needsPerson(wait: Wait): wait is Question {
  return ["approval", "message", "unknown", "budget"].includes(wait.kind);
}

export function requestWait(row: Omit<RequestRow, "position">): Question {
  const { request: id, kind, tool, input, reason, scope, role, expires_at } = row;
  const run = idOf(row.run);
  const expiry = expires_at === null ? {} : { expiresAt: timeOf(expires_at) };

  if (kind === "unknown") return { id, kind, tool: tool ?? "", input, run, ...(role !== null && { role }) };
  if (kind === "message") return { id, kind, question: reason ?? "", run, ...expiry };
  return {
    id,
    kind,
    tool,
    input,
    run,
    reason: reason ?? "",
    ...(scope !== null && { scope }),
    ...(role !== null && { role }),
    ...expiry,
  };
}

/** `stream` is any in the tree. */
export function budgetWait(stream: string, { account, cap, counted, lost, needs }: Shortfall): WaitOf<"budget"> {
  const run = idOf(rootOf(stream) + account);
  const dollars = (amount: number): number => Number(amount.toFixed(8));

  return {
    id: run,
    kind: "budget",
    run,
    maxCost: cap,
    counted: dollars(counted),
    lost: dollars(lost),
    needs: dollars(needs),
  };
}

export function pauseWait({ id, run, until, reason, kind }: Omit<PauseRow, "root" | "status">): Wait {
  return { id: idOf(id), kind, until: timeOf(until), run: idOf(run), reason };
}

export function timeOf(milliseconds: number): string {
  return new Date(milliseconds).toISOString();
}
