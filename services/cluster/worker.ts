import type { Receipt } from "../../commands/letter.ts";
import { closed, isProblem, Problem } from "../../commands/problem.ts";
import { isForAnyRun, isStart } from "../../commands/public.ts";
import { REFUSALS, refusalOf } from "../../commands/reply.ts";
import { messageOf } from "../../events/failure.ts";
import { type Clock, sleep } from "../../infra/clock/port.ts";
import type { Cluster, Delivery, Parcel } from "../../infra/cluster/port.ts";
import { backoff, COMMANDS } from "../kernel/host.ts";
import type { Logger } from "../logging/logger.ts";
import type { Project } from "../project/project.ts";
import { workersOf } from "./courier.ts";

/** A command that this many hosts have taken and never answered may be what kills them. */
const MOST_DELIVERIES = 10;

interface Parts {
  cluster: Cluster;
  clock: Clock;
  logger: Logger;
  project: Project;
  draining: AbortSignal;
}

/** Commits the commands of one queue. Each leaves it only once it is in the log, or has been refused. */
export function work(queue: string, room: () => number, parts: Parts): Promise<() => void> {
  const { bus, queues } = parts.cluster;

  bus.serve<Parcel>(workersOf(queue), (parcel) => bus.request(COMMANDS, parcel));
  return queues.work(queue, { room, take: (delivery) => take(delivery, parts) });
}

async function take(delivery: Delivery, parts: Parts): Promise<void> {
  const { cluster, logger } = parts;
  const { parcel, count, reply } = delivery;

  try {
    if (count > MOST_DELIVERIES) throw new Error(`${MOST_DELIVERIES} hosts took it, and none answered`);
    await reply({ status: "committed", ...(await commit(delivery, parts)) });
  } catch (error) {
    if (isProblem(error, "closed")) throw error;

    const isForeseen = error instanceof Problem;
    const problem = isForeseen ? error : new Problem("refused", `It was given up on: ${messageOf(error)}.`);
    const refusal = refusalOf(parcel.command, signed(problem, parts));

    cluster.bus.publish(REFUSALS, refusal);
    if ((await reply(refusal)) && isForeseen) return;

    await cluster.deadLetters.add(parcel, refusal);

    const { type = "", to, error: reason } = refusal;
    const run = isStart(type) || isForAnyRun(type) ? to : undefined;
    logger.warn({ type, to, run, reason }, "a command became a dead letter");
  }
}

/** What is invalid depends on a host's folder, and one host among many may have the wrong one. */
function signed(problem: Problem, { cluster, project }: Parts): Problem {
  if (problem.code !== "invalid") return problem;
  return new Problem("invalid", `${problem.message} (From host ${cluster.presence.host}, in ${project.dir}.)`);
}

/** An outage is waited out here, since it would meet the next host too. */
async function commit({ parcel, reply }: Delivery, { cluster, clock, draining }: Parts): Promise<Receipt> {
  for (let failures = 0; !draining.aborted; failures++) {
    try {
      return await cluster.bus.request<Receipt>(COMMANDS, parcel);
    } catch (error) {
      if (!isProblem(error, "unavailable", "busy", "storage")) throw error;

      await reply({ status: "queued", id: parcel.command.id ?? "", reason: error.message });
      await sleep(clock, backoff(failures), draining);
    }
  }
  throw closed();
}
