import type { BudgetCommand, Grant } from "../../commands/budget.ts";
import { isWithin } from "../../events/address.ts";
import type { BudgetEvent, Cap, Shortfall } from "../../events/budget.ts";
import type { Json } from "../../events/json.ts";
import type { Moment } from "../effects.ts";
import type { Budget, BudgetState } from "./machine.ts";

/** A reservation that is older than this is not waited for: its call was probably lost. */
const LONGEST_CALL = 30 * 60_000;

type Reserve = Extract<BudgetCommand, { type: "budget.reserve" }>["data"];

export function decide({ context }: BudgetState, { type, data }: BudgetCommand, { now }: Moment): BudgetEvent[] {
  if (type === "budget.reserve") return reserve(context, data, now);
  if (type === "budget.change") return change(context, data);

  if (type === "budget.forfeit") {
    const lost = context.reservations.entries().filter(([, { host }]) => host === data.host);
    return lost.map(([agent, { call }]) => forfeited(agent, call));
  }

  const { agent, call, cost } = data;
  if (context.reservations.get(agent)?.call !== call) return [];
  return [cost === undefined ? forfeited(agent, call) : { type: "budget.settled", data: { agent, call, cost } }];
}

export function answer({ context }: BudgetState, { type, data }: BudgetCommand, { now }: Moment): Json | undefined {
  if (type !== "budget.reserve") return undefined;

  const [reservation, waiting] = [context.reservations.get(data.agent), context.waiting.get(data.agent)];
  if (reservation?.call === data.call) return { amount: reservation.amount } satisfies Grant;
  if (waiting?.call === data.call) return { shortfall: waiting.shortfall } satisfies Grant;

  if (data.givesUp) {
    const shortfall = tightest(context, data);
    const atBest = shortfall.cap - shortfall.counted + held(context, data.agent, shortfall.account, now);
    if (atBest < data.least) return { shortfall } satisfies Grant;
  }
  return { holders: [...new Set(context.reservations.entries().map(([, { host }]) => host))] } satisfies Grant;
}

function forfeited(agent: string, call: string): BudgetEvent {
  return { type: "budget.forfeited", data: { agent, call } };
}

function reserve(budget: Budget, request: Reserve, now: number): BudgetEvent[] {
  const { agent, call, caps } = request;
  const earlier = budget.reservations.get(agent);
  if (earlier?.call === call) return [];

  const opened = caps.filter(({ account }) => !budget.accounts.get(account));

  return [
    ...opened.map((data): BudgetEvent => ({ type: "budget.opened", data })),
    // The agent has moved on, so that call will never be settled.
    ...(earlier ? [forfeited(agent, earlier.call)] : []),
    ...grant(budget, request, now),
  ];
}

function grant(budget: Budget, request: Reserve, now: number): BudgetEvent[] {
  const { agent, call, host, caps, most, fair, least, hasWebhook } = request;
  const shortfall = tightest(budget, request);
  const left = shortfall.cap - shortfall.counted;

  if (left < fair && held(budget, agent, shortfall.account, now) > 0) return [];
  if (left < least && request.givesUp) return [];
  if (left < least) return [{ type: "budget.reached", data: { agent, call, shortfall, hasWebhook } }];

  const accounts = caps.map(({ account }) => account);
  return [{ type: "budget.reserved", data: { agent, call, host, accounts, amount: Math.min(most, left) } }];
}

/** What the calls of others have reserved in an account, and may yet give back. */
function held({ reservations }: Budget, agent: string, account: string, now: number): number {
  return reservations
    .entries()
    .filter(([other, { accounts, at }]) => other !== agent && accounts.includes(account) && now - at < LONGEST_CALL)
    .reduce((sum, [, { amount }]) => sum + amount, 0);
}

function tightest({ accounts, reservations }: Budget, { agent, caps, least }: Reserve): Shortfall {
  const abandoned = reservations.get(agent)?.amount ?? 0;

  return caps
    .map(({ account, cap: first }) => {
      const { cap = first, counted = 0, lost = 0 } = accounts.get(account) ?? {};
      return { account, cap, counted, lost: lost + abandoned, needs: least };
    })
    .reduce((a, b) => (b.cap - b.counted < a.cap - a.counted ? b : a));
}

function change({ waiting }: Budget, { account: run, cap }: Cap): BudgetEvent[] {
  const reached = waiting.entries().map(([, { shortfall }]) => shortfall.account);
  const below = new Set(reached.filter((account) => isWithin(account, run)));
  const accounts = below.size === 0 || below.has(run) ? [run] : [...below];

  return accounts.map((account) => ({ type: "budget.changed", data: { account, cap } }));
}
