// What a run is waiting for.
import { z } from "zod";
import { idOf, rootOf } from "../../events/address.ts";
import type { Shortfall } from "../../events/budget.ts";
import { Json } from "../../events/json.ts";
import type { PauseRow } from "../projections/pauses.ts";
import type { RequestRow } from "../projections/requests.ts";
import { FOR_PEOPLE } from "./people.ts";

const Waiting = z.object({ id: z.string(), run: z.string().describe("The one that waits, which may be a child.") });
const role = z.string().optional().describe("Only those whom the settings give this role may answer.");
const expiresAt = z.string().optional();

export const Wait = z.discriminatedUnion("kind", [
  Waiting.extend({
    kind: z.literal("approval"),
    tool: z.string().nullable().describe("Null for the approval step of a workflow, whose question is the `reason`."),
    input: Json,
    reason: z.string(),
    scope: z.string().optional().describe('What an answer of "always" would cover, where that is offered.'),
    role,
    expiresAt,
  }),
  Waiting.extend({ kind: z.literal("message"), question: z.string(), expiresAt }),
  Waiting.extend({ kind: z.literal("unknown"), tool: z.string(), input: Json, role }),
  Waiting.extend({ kind: z.enum(["timer", "cooldown"]), until: z.string(), reason: z.string() }),
  Waiting.extend({
    kind: z.literal("budget"),
    maxCost: z.number(),
    counted: z.number(),
    lost: z.number().describe("The part of `counted` for calls that were cut off."),
    needs: z.number(),
  }).describe("In dollars. `run` is the one whose cap it is."),
  Waiting.extend({ kind: z.literal("host"), actors: z.string().describe("What to give `troupe host --actors`.") }),
]);
export type Wait = z.infer<typeof Wait>;

export type WaitOf<Kind> = Extract<Wait, { kind: Kind }>;
export type Question = WaitOf<"approval" | "message" | "unknown" | "budget">;

export function needsPerson(wait: Wait): wait is Question {
  return FOR_PEOPLE.includes(wait.kind);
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
