import { expect } from "vitest";
import type { Outcome } from "../simulate.ts";
import { ADDITIONS } from "../workload.ts";

/** A command with a receipt is on disk, and took effect once, however often it was sent. */
export function checkCommands({ world, commits }: Outcome) {
  const recorded = commits.flatMap(({ causes, stream, position }) =>
    causes.flatMap(({ id }) => (id ? [{ id, stream, position }] : [])),
  );
  const names = recorded.map(({ stream, id }) => `${stream} ${id}`);

  expect(names, "a command was recorded twice").toEqual([...new Set(names)]);
  for (const { id, stream, position } of world.receipts) {
    expect(recorded, "a receipt has no commit").toContainEqual({ id, stream, position });
  }

  const additions = commits.flatMap(({ events }) => events.filter(({ type }) => type === "counter.added"));
  expect(additions, "additions to the counter").toHaveLength(ADDITIONS);
}
