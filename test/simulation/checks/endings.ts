import assert from "node:assert/strict";
import { rootOf } from "../../../events/address.ts";
import { isEnding, RUN_KINDS } from "../../../events/run.ts";
import type { World } from "../world.ts";

/** In the calm, every run and child ends as it should. */
export function checkEndings({ journal, runs }: World) {
  for (const { stream, kind, state } of journal.latest.values()) {
    assert(!RUN_KINDS.includes(kind) || isEnding(state) || state === "erased", `${stream} is left ${state}`);
  }

  const givenUp = journal.events(/./).filter(({ data }) => data.as === "failed" || isAbandoned(data.error));

  for (const [run, ending] of runs) {
    const last = journal.commits.findLast(({ stream, state }) => stream === run && state !== "erased");
    const mayFail = givenUp.some(({ stream }) => rootOf(stream) === run);

    if (journal.events("cancel.requested", run).length > 0)
      assert.equal(last?.state, "cancelled", `${run} was cancelled`);
    else assert(last?.state === ending || (mayFail && last?.state === "failed"), `${run} is ${last?.state}`);
  }
}

function isAbandoned(error: unknown) {
  return (error as { code?: string } | undefined)?.code === "abandoned";
}
