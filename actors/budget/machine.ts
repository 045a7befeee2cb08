import { assign, createMachine, type SnapshotFrom } from "xstate";
import type { budgetEvents, Shortfall } from "../../events/budget.ts";
import type { EventOf } from "../../events/schemas.ts";
import { Table } from "../table.ts";

export interface Account {
  cap: number;
  /** Settled, forfeited and reserved. */
  counted: number;
  lost: number;
}

interface Refusal {
  n: number;
  call: string;
  shortfall: Shortfall;
}

export interface Budget {
  accounts: Table<Account>;
  /** By agent, since each makes one call at a time. A call for vectors stands here under a name of its own. */
  reservations: Table<{ call: string; host: string; accounts: string[]; amount: number; at: number }>;
  waiting: Table<Refusal>;
  /** How many there have been. A call can be turned down twice, so it is this that names each. */
  refusals: number;
  /** The agents to tell that their cap has changed, by the number of their refusal. */
  untold: Table<string>;
  /** What the webhook has yet to hear of. It is told once, however many agents come to wait. */
  news?: Refusal;
}

type On<Type> = { context: Budget; event: Extract<EventOf<typeof budgetEvents>, { type: Type }> };

const EMPTY: Budget = {
  accounts: Table.empty(),
  reservations: Table.empty(),
  waiting: Table.empty(),
  refusals: 0,
  untold: Table.empty(),
};

export type BudgetState = SnapshotFrom<typeof machine>;

/** The money of one root's tree. Each run that has a cap has an account, and a call counts in all above it. */
export const machine = createMachine({
  id: "budget",
  types: {} as { context: Budget; events: EventOf<typeof budgetEvents> },
  context: EMPTY,

  initial: "funded",
  states: {
    funded: {
      entry: assign({ news: undefined }),
      always: { guard: ({ context }) => context.waiting.size > 0, target: "reached" },
    },
    /** An agent is waiting for a person to raise a cap. */
    reached: { always: { guard: ({ context }) => context.waiting.size === 0, target: "funded" } },
  },

  on: {
    "budget.opened": { actions: assign(setCap) },
    "budget.changed": { actions: assign(setCap) },
    "budget.reserved": { actions: assign(reserve) },
    "budget.settled": { actions: assign(release) },
    "budget.forfeited": { actions: assign(release) },
    "budget.reached": { actions: assign(turnDown) },
    "webhook.called": { actions: assign({ news: undefined }) },
    "budget.announced": {
      actions: assign({ untold: ({ context, event }) => context.untold.set(String(event.data.refusal), undefined) }),
    },
  },
});

function setCap({ context, event: { data } }: On<"budget.opened" | "budget.changed">): Budget {
  const account = { counted: 0, lost: 0, ...context.accounts.get(data.account), cap: data.cap };
  let { waiting, untold } = context;

  for (const [agent, { n, shortfall }] of waiting.entries()) {
    if (shortfall.account !== data.account) continue;
    waiting = waiting.set(agent, undefined);
    untold = untold.set(String(n), agent);
  }
  return { ...context, accounts: context.accounts.set(data.account, account), waiting, untold };
}

function reserve({ context, event: { data, at } }: On<"budget.reserved">): Partial<Budget> {
  return {
    accounts: added(context.accounts, data.accounts, data.amount, 0),
    reservations: context.reservations.set(data.agent, { ...data, at }),
    waiting: context.waiting.set(data.agent, undefined),
  };
}

function turnDown({ context, event: { data } }: On<"budget.reached">): Partial<Budget> {
  const { waiting, refusals, news } = context;
  const refusal = { n: refusals + 1, call: data.call, shortfall: data.shortfall };

  return {
    refusals: refusal.n,
    waiting: waiting.set(data.agent, refusal),
    news: data.hasWebhook && waiting.size === 0 ? refusal : news,
  };
}

function release({ context, event: { data } }: On<"budget.settled" | "budget.forfeited">): Partial<Budget> {
  const { accounts = [], amount = 0 } = context.reservations.get(data.agent) ?? {};
  const [change, lost] = "cost" in data ? [data.cost - amount, 0] : [0, amount];

  return {
    accounts: added(context.accounts, accounts, change, lost),
    reservations: context.reservations.set(data.agent, undefined),
  };
}

function added(accounts: Table<Account>, names: string[], counted: number, lost: number): Table<Account> {
  return names.reduce((table, name) => {
    const account = table.get(name) as Account;
    return table.set(name, { cap: account.cap, counted: account.counted + counted, lost: account.lost + lost });
  }, accounts);
}
