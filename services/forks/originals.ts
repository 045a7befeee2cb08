import type { Logged } from "../../events/commit.ts";
import { isEnding } from "../../events/run.ts";
import { readHistory } from "../history/history.ts";
import { type Stock, stockOf } from "../history/loans.ts";
import type { Readers } from "../history/moves.ts";
import { type RecordedCall, recordOf } from "../history/record.ts";
import type { Ports } from "../kernel/host.ts";

export interface Original {
  record: RecordedCall[];
  /** The run that it was itself forked from. */
  of: string | undefined;
  hasEnded: boolean;
}

export async function originalOf(root: string, parts: Pick<Ports, "log" | "decoder" | "actors">): Promise<Original> {
  const { commits } = await readHistory(root, parts);

  return {
    record: deedsIn(commits, parts),
    of: commits[0]?.origin?.fork?.of,
    hasEnded: isEnding(commits.findLast(({ stream }) => stream === root)?.state),
  };
}

/** The calls that a fork must not make again. One whose tool threw is not among them: the tool may have been mended. */
export function deedsIn(commits: Logged[], readers: Readers): RecordedCall[] {
  return recordOf({ commits }, readers).filter(
    ({ outcome }) => outcome.status !== "failed" || mayHaveTakenEffect(outcome.error.code),
  );
}

export function mayHaveTakenEffect(failureCode: string): boolean {
  return failureCode === "timeout" || failureCode === "output";
}

/** The calls of a run, and of all that it was forked from. */
export async function stockFrom(nearest: string, read: (root: string) => Promise<Original>): Promise<Stock> {
  const line = new Map<string, Original>();

  for (let root: string | undefined = nearest; root !== undefined && !line.has(root); root = line.get(root)?.of) {
    line.set(root, await read(root));
  }
  return stockOf(...[...line.values()].map(({ record }) => record));
}
