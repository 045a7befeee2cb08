// A run whose start has been sent to a cluster, and is not in the log.
import { Problem } from "../../commands/problem.ts";
import { isStart, kindOf, startCommands } from "../../commands/public.ts";
import { escapeName } from "../../events/address.ts";
import type { Cluster } from "../../infra/cluster/port.ts";
import { lettersTo } from "../kernel/host.ts";
import { hostWait } from "./hosts.ts";
import type { RunSummary } from "./summary.ts";

const QUEUES = [...new Set(Object.keys(startCommands).map(kindOf))];

export async function queuedRun({ queues, bus }: Cluster, id: string, now: number): Promise<RunSummary | undefined> {
  const parcels = await Promise.all(QUEUES.map((queue) => queues.peek(queue, id)));
  const command = parcels.find((parcel) => isStart(String(parcel?.command?.type)))?.command;
  if (!command) return undefined;

  const kind = kindOf(command.type);
  const { agent, workflow, goal, task, prompt, message } = Object(command.data);
  const isHosted = bus.isServed(lettersTo(kind));

  return {
    id,
    status: isHosted ? "running" : "waiting",
    output: null,
    error: null,
    errorCode: null,
    waiting: isHosted ? [] : [hostWait(escapeName(id), kind)],
    usage: { input: 0, output: 0, cost: 0 },
    maxCost: null,
    warnings: [],
    findings: [],
    worktrees: [],
    hosts: [],
    kind,
    name: agent ?? workflow ?? kind,
    task: goal ?? task ?? prompt ?? message ?? null,
    startedAt: new Date(now).toISOString(),
    endedAt: null,
  };
}

export async function refusedStart({ deadLetters }: Cluster, id: string): Promise<Problem | undefined> {
  const { refusal, n } = (await deadLetters.newestFor(id)) ?? {};
  if (!refusal || !isStart(refusal.type ?? "")) return undefined;

  return new Problem("not_found", `There is no run "${id}". Its start is dead letter ${n}: ${refusal.error}`);
}
