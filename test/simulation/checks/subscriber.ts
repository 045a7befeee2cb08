import { expect } from "vitest";
import { commitPosition } from "../../../events/envelope.ts";
import type { Outcome } from "../simulate.ts";

/** A subscriber that resumes from its position sees each committed event once, in order. */
export function checkSubscriber({ world, commits }: Outcome) {
  const logged = commits.flatMap(({ position, events }) => events.map(({ type }) => `${position} ${type}`));

  expect(world.heard.map(({ position, type }) => `${commitPosition(position)} ${type}`)).toEqual(logged);
  expect(new Set(world.heard.map(({ id }) => id)).size).toBe(logged.length);
}
