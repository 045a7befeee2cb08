// An erased tree ends in a tombstone. What went before it may be deleted at any moment, under any reader.
import { setImmediate } from "node:timers/promises";
import { rootOf } from "../../events/address.ts";
import type { Logged, Position } from "../../events/commit.ts";
import type { BareEvent } from "../../events/envelope.ts";
import { isTombstone, type Log, START } from "../../infra/log/port.ts";
import type { Decoder } from "../kernel/codec.ts";

/** A commit as readers see it, or undefined if its blobs have gone with its tree. */
export async function readUnlessErased(
  stored: Logged,
  { log, decoder }: { log: Log; decoder: Decoder },
): Promise<Logged<BareEvent> | undefined> {
  try {
    return await decoder.read(stored);
  } catch (error) {
    if (await isErasedAfter(stored.position, rootOf(stored.stream), log)) return undefined;
    throw error;
  }
}

/** It reads the log up to its present head, and lets other work in between the pages. */
export async function erasedRoots(log: Log): Promise<Set<string>> {
  const roots = new Set<string>();
  const head = await log.head();

  for (let after: Position | undefined = START; after !== undefined && after < head; await setImmediate()) {
    const page: Logged[] = await log.readAll(after);
    for (const { stream } of page.filter(isTombstone)) roots.add(rootOf(stream));
    after = page.at(-1)?.position;
  }
  return roots;
}

async function isErasedAfter(position: Position, root: string, log: Log): Promise<boolean> {
  for (let after: Position | undefined = position; after !== undefined; ) {
    const page: Logged[] = await log.readAll(after, { root });
    if (page.some(isTombstone)) return true;
    after = page.at(-1)?.position;
  }
  return false;
}
