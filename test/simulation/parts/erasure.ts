import assert from "node:assert/strict";
import { agent } from "../../crashes/model.ts";
import { PRIVATE } from "../checks/erasure.ts";
import type { Part } from "./part.ts";

const SUBJECT = "customer";
/** Long enough to be kept as a blob. */
const TASK = `Serve case ${`${PRIVATE} `.repeat(300)}`;

/** A run that remembers is forgotten the moment that it ends, while deposed hosts may still be at its work. */
export const erasedRun: Part = {
  name: "erased run",
  weight: 3,
  files: { "agents/keeper.yaml": agent("Keeper", { tools: ["pay"], memory: true }) },

  async play(client) {
    const start = { type: "agent.start", to: "case", data: { agent: "keeper", task: TASK, subject: SUBJECT } };
    const target = client.world.random.pick(["case", { subject: SUBJECT }]);

    await client.run(start, { cancels: 0.4 });
    await client.insist(({ troupe }) => troupe.forget(target));
    assert.match(String(await client.offer(start)), /was forgotten/, "an erased run was started again");
  },

  async check(client) {
    const entries = await client.insist(({ troupe }) => troupe.memory({ subject: SUBJECT }).list());
    assert.deepEqual(entries, [], "what is remembered of an erased run");
  },
};

/** A user's actor is forgotten while commands for it are under way. */
export const erasedActor: Part = {
  name: "erased actor",
  weight: 2,

  async play(client) {
    const add = { type: "counter.add", to: "visits", data: { by: 1, note: PRIVATE } };
    await client.send(add);

    const racing = Array.from({ length: 4 }, () => client.pause(400).then(() => client.offer(add)));
    await client.insist(({ troupe }) => troupe.forget("counter:visits"));

    assert.match(String(await client.offer(add)), /was forgotten/, "an erased actor took a command");
    await Promise.all(racing);
  },
};
