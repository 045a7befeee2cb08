// Holds each payment in the ledger against the starts in the log.
import type { Logged } from "../../events/commit.ts";
import type { Log } from "../../infra/log/port.ts";
import { excuseFor, startsIn } from "../simulation/attempts.ts";
import type { Entry, Paid } from "./ledger.ts";

interface Account {
  made: Paid[];
  retries: string[];
  isOwed: boolean;
}

export async function checkPayments(entries: readonly Entry[], log: Log) {
  const forgotten = entries.flatMap((entry) => (entry.type === "forgotten" ? `${entry.run}#` : []));
  const starts = await startsIn(commitsIn(log));
  const abandoned = await abandonedIn(commitsIn(log));
  const found = {
    count: 0,
    repeated: [] as string[],
    excused: [] as string[],
    unstarted: [] as string[],
    skipped: [] as string[],
    givenUp: [] as string[],
  };

  for (const [payment, { made, retries, isOwed }] of accountsOf(entries)) {
    const isErased = forgotten.some((run) => payment.startsWith(run));

    found.count += made.length;
    if (isOwed && made.length === 0) found[abandoned.has(payment) ? "givenUp" : "skipped"].push(payment);
    if (!isErased && made.some(({ start }) => !starts.has(start))) found.unstarted.push(payment);
    if (made.length < 2) continue;

    const excuse = excuseFor(made, starts, retries);
    if (excuse) found.excused.push(`${payment}: ${excuse}`);
    else found.repeated.push(payment);
  }
  return found;
}

/** The payments of which an agent was told that they had failed, because ten hosts died before they could begin. */
async function abandonedIn(commits: AsyncIterable<Logged>): Promise<Set<string>> {
  const payments = new Set<string>();

  for await (const { stream, events } of commits) {
    for (const { type, data } of events) {
      const isAbandoned = type === "agent.tool.failed" && Object(data.error).code === "abandoned";

      // Only a call that needs approval has a safe step before it, which can be tried so often.
      if (isAbandoned && data.tool === "wire") payments.add(`${stream}#2`);
    }
  }
  return payments;
}

function accountsOf(entries: readonly Entry[]): Map<string, Account> {
  const accounts = new Map<string, Account>();

  for (const entry of entries) {
    if (!("payment" in entry)) continue;

    const account = accounts.get(entry.payment) ?? { made: [], retries: [], isOwed: false };
    accounts.set(entry.payment, account);

    if (entry.type === "paid") account.made.push(entry);
    if (entry.type === "retried") account.retries.push(entry.position);
    if (entry.type === "owed") account.isOwed = true;
  }
  return accounts;
}

async function* commitsIn(log: Log): AsyncGenerator<Logged> {
  for (let page = await log.readAll(""); page.length > 0; page = await log.readAll(page.at(-1)?.position ?? "")) {
    yield* page;
  }
}
