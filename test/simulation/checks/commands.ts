import assert from "node:assert/strict";
import type { World } from "../world.ts";

/** A command with a receipt is on disk, and took effect once, however often it was sent. */
export function checkCommands({ journal, receipts }: World) {
  const positions = new Map<string, string>();

  for (const { causes, stream, position } of journal.commits) {
    for (const { id } of causes.filter((cause) => cause.id !== undefined)) {
      assert(!positions.has(`${stream} ${id}`), `${stream} took the command ${id} twice`);
      positions.set(`${stream} ${id}`, position);
    }
  }

  for (const { id, stream, position } of receipts) {
    assert.equal(positions.get(`${stream} ${id}`), position, `the receipt of ${id} names no commit of it`);
  }
}
