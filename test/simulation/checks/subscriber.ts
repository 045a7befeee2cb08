import { expect } from "vitest";
import type { Outcome } from "../simulate.ts";

/** A subscriber that resumes from its position sees each committed event once, in order. */
export function checkSubscriber({ world, commits }: Outcome) {
  const logged = commits.flatMap(({ id, events }) =>
    events.map(({ type }, index) => `${id}.${index} ${type}`),
  );
  expect(world.heard.map(({ id, type }) => `${id} ${type}`)).toEqual(logged);
}
