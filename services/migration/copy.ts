// Carrying commits from one log into another.
import { Problem } from "../../commands/problem.ts";
import { idOf, rootOf } from "../../events/address.ts";
import type { Logged, Position } from "../../events/commit.ts";
import { type Blobs, type Log, START } from "../../infra/log/port.ts";

export async function blobsOf({ stream, events }: Pick<Logged, "stream" | "events">, source: Log): Promise<Blobs> {
  const blobs = new Map<string, string>();

  for (const hash of events.flatMap((event) => Object.values(event.blobs ?? {}))) {
    const text = await source.blob(rootOf(stream), hash);
    if (text === undefined) throw new Problem("storage", `The log has lost a large value of "${idOf(stream)}".`);
    blobs.set(hash, text);
  }
  return blobs;
}

export async function* pagesOf(log: Log, after: Position = START): AsyncGenerator<Logged[]> {
  for (let page = await log.readAll(after); page.length > 0; ) {
    yield page;
    page = await log.readAll((page.at(-1) as Logged).position);
  }
}
