import { isForAnyRun, isStart, kindOf } from "../../commands/public.ts";
import { actorStream, escapeName } from "../../events/address.ts";
import { isObject } from "../../events/json.ts";
import type { Cluster, Parcel } from "../../infra/cluster/port.ts";

/** Removes the stored events of some roots, and the commands for them that wait or were given up on. */
export async function clearBus(roots: ReadonlySet<string>, cluster: Cluster): Promise<void> {
  await removeParcels((parcel) => roots.has(rootFor(parcel) ?? ""), cluster);
  for (const root of roots) await cluster.feed.erase(root);
}

/** A start that was never committed is in no log, so only its own data says whose it is. */
export function clearBusOfSubject(subject: string, cluster: Cluster): Promise<void> {
  return removeParcels(({ command }) => isObject(command?.data) && command.data.subject === subject, cluster);
}

async function removeParcels(isChosen: (parcel: Parcel) => boolean, { queues, deadLetters }: Cluster): Promise<void> {
  await queues.remove(isChosen);
  for await (const letter of deadLetters.all()) if (isChosen(letter)) await deadLetters.remove(letter.n);
}

/** A parcel is unchecked, and may hold anything. */
function rootFor({ command }: Parcel): string | undefined {
  const { type, to } = command ?? {};
  if (typeof type !== "string" || typeof to !== "string") return undefined;

  return isStart(type) || isForAnyRun(type) ? escapeName(to) : actorStream(kindOf(type), to);
}
