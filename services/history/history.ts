import { Problem } from "../../commands/problem.ts";
import { idOf, isWithin, rootOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import { type Log, START } from "../../infra/log/port.ts";
import type { Decoder } from "../kernel/codec.ts";

/** All that is recorded of an actor and those below it, from a log or from a file. */
export interface History {
  top: string;
  /** In the log's order, with their blobs put back. */
  commits: Logged[];
  isRedacted?: boolean;
}

export async function readHistory(top: string, { log, decoder }: { log: Log; decoder: Decoder }): Promise<History> {
  const commits: Logged[] = [];

  for await (const commit of commitsIn(top, log)) commits.push(await decoder.inflate(commit));
  return { top, commits };
}

/** Those of an actor and all below it, in the log's order, without their blobs. */
export async function* commitsIn(top: string, log: Log): AsyncGenerator<Logged> {
  for (let after = START; ; ) {
    const page = await log.readAll(after, { root: rootOf(top) });
    if (page.length === 0) return;

    yield* page.filter(({ stream }) => isWithin(stream, top));
    after = page.at(-1)?.position ?? after;
  }
}

/** Events are numbered from 1, over the whole tree. */
export function checkEventNumber({ top, commits }: History, n: number): void {
  const count = commits.reduce((sum, { events }) => sum + events.length, 0);
  if (Number.isInteger(n) && n >= 1 && n <= count) return;

  throw new Problem("invalid", `There is no event ${n}. Those of "${idOf(top)}" are numbered 1 to ${count}.`);
}

export function checkIsRoot(stream: string, verb: string): void {
  if (stream === rootOf(stream)) return;
  throw new Problem("invalid", `"${stream}" is part of run "${idOf(rootOf(stream))}". ${verb} that as a whole.`);
}
