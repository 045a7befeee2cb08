import assert from "node:assert/strict";
import type { Part } from "./part.ts";

const OWNER = { subject: "regular" };

/** An agent's answer is remembered once, however often the call that stores it is made. */
export const memory: Part = {
  name: "memory",
  weight: 2,

  async play(client) {
    await client.run({ type: "agent.start", to: "visit", data: { agent: "keeper", task: "Greet", ...OWNER } });

    const entries = await client.insist(({ troupe }) => troupe.memory(OWNER).list());
    const stored = client.world.journal
      .events<{ ids: string[] }>("agent.stored", "visit")
      .flatMap(({ data }) => data.ids);
    for (const id of stored)
      assert(
        entries.some((entry) => entry.id === id),
        "an entry was stored, and is not listed",
      );

    await client.insist(({ troupe }) => troupe.memory(OWNER).remove(stored));
    const left = await client.insist(({ troupe }) => troupe.memory(OWNER).list());
    assert(!left.some(({ id }) => stored.includes(id)), "an entry was removed, and is still listed");
  },

  check({ world: { journal } }) {
    const added = journal.events("memory.added").filter(({ data }) => data.run === "visit");
    assert(added.length <= 1, "an answer was remembered twice");
  },
};
