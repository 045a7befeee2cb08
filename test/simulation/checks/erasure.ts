import assert from "node:assert/strict";
import { rootOf } from "../../../events/address.ts";
import { sleep } from "../../../infra/clock/port.ts";
import { isTombstone } from "../../../infra/log/port.ts";
import type { Host } from "../host.ts";
import type { Noted } from "../journal.ts";
import type { World } from "../world.ts";
import { commitsIn } from "./replay.ts";
import { rowsIn } from "./views.ts";

/** Only what is to be forgotten holds this. */
export const PRIVATE = "confidential";
/** A memory that reaches the log after its run was erased may stay this long. */
const NEXT_UPKEEP = 65_000;

/** An erased tree leaves its tombstone and nothing else, in the log, the blobs and the views. All else stays. */
export async function checkErasure(world: World, hosts: Host[]) {
  const { journal, log } = world;
  if (journal.erased.size === 0) return;

  const isLate = ({ stream, data }: Noted<{ run: string }>) =>
    journal.erased.has(data.run) && !journal.erased.has(stream);
  if (journal.events<{ run: string }>("memory.added").some(isLate)) await sleep(world.clock, NEXT_UPKEEP);

  const commits = await commitsIn(world);
  const kept = journal.commits.filter((commit) => isTombstone(commit) || !journal.erased.has(rootOf(commit.stream)));
  assert.deepEqual(
    commits.map(({ id }) => id),
    kept.map(({ id }) => id),
    "what the log holds after an erasure",
  );

  for (const commit of commits) assert(!JSON.stringify(commit).includes(PRIVATE), `${commit.stream} holds erased text`);

  for (const { stream, events } of journal.commits) {
    for (const hash of events.flatMap(({ blobs = {} }) => Object.values(blobs))) {
      assert(!(await log.blob(rootOf(stream), hash))?.includes(PRIVATE), `a blob of ${stream} holds erased text`);
    }
  }

  for (const { services } of hosts) {
    assert(!JSON.stringify(await rowsIn(services.views)).includes(PRIVATE), "a view holds erased text");
  }
}
