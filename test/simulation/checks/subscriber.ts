import assert from "node:assert/strict";
import { rootOf } from "../../../events/address.ts";
import { commitPosition } from "../../../events/envelope.ts";
import { ERASED } from "../../../infra/log/port.ts";
import type { World } from "../world.ts";

/** A subscriber that resumes from its position sees each committed event once, in order, unless it was erased first. */
export function checkSubscriber({ journal, heard }: World) {
  const seen = heard.map(({ position, type }) => `${commitPosition(position)} ${type}`);
  const places = new Set(seen);

  const owed = journal.events(/./).flatMap(({ stream, type, index }) => {
    const place = `${journal.commits[index]?.position} ${type}`;
    return places.has(place) || type === ERASED || !journal.erased.has(rootOf(stream)) ? place : [];
  });

  assert.deepEqual(seen, owed, "what a subscriber saw");
  assert.equal(new Set(heard.map(({ id }) => id)).size, heard.length, "the ids of events");
}
