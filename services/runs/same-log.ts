import { Problem } from "../../commands/problem.ts";
import { commitPosition } from "../../events/envelope.ts";
import { type Cluster, hasHostsOfActors } from "../../infra/cluster/port.ts";
import type { Log } from "../../infra/log/port.ts";

const RESET = "stop every host, and start one with --reset-bus";

/** Two logs on one bus would each take some of the commands. */
export async function checkSameLog({ feed }: Cluster, log: Log): Promise<void> {
  if (((await feed.source()) ?? log.id) === log.id) return;

  throw new Problem(
    "invalid",
    `The hosts on this bus use another log. Set TROUPE_STORE as they have it. To move the bus to this log, ${RESET}.`,
  );
}

/** Makes the bus this log's, if it is nobody's. With `isReset`, its events are thrown away first. */
export async function claimBus(cluster: Cluster, log: Log, isReset: boolean): Promise<void> {
  if (isReset && hasHostsOfActors(cluster)) {
    throw new Problem("refused", "Other hosts are using this bus. Stop them before --reset-bus.");
  }
  if (isReset) await cluster.feed.discard();

  await checkSameLog(cluster, log);
  const { position } = await cluster.feed.end(log.id);

  // New commits would take positions that subscribers think they have seen.
  if (commitPosition(position) > (await log.head())) {
    throw new Problem("invalid", `The bus holds events that the log lacks. If the log was restored, ${RESET}.`);
  }
}
