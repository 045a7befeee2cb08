import assert from "node:assert/strict";
import { errand } from "../../support/actors.ts";
import type { Part } from "./part.ts";

const ADDITIONS = 5;
const WAIT = 3000;

export const alarmOrPostman = errand(({ wait }, at) =>
  wait ? { type: "timer", at: at + wait } : { type: "send", command: add(1) },
);

function add(by: number) {
  return { type: "counter.add", to: "c", data: { by } };
}

/** Commands race for one stream. The last would be refused by any host that had missed one. */
export const tally: Part = {
  name: "tally",
  weight: 5,

  async play(client) {
    const { journal } = client.world;
    const additions = Array.from({ length: ADDITIONS - 1 }, () => client.pause(500).then(() => client.send(add(1))));

    await Promise.all([...additions, client.send({ type: "errand.start", to: "postman", data: {} })]);
    await journal.until(() => journal.stateOf("errand:postman") === "done");
    await client.send(add(-ADDITIONS));
  },

  check({ world: { journal } }) {
    assert.equal(journal.events("counter.added", "counter:c").length, ADDITIONS + 1, "changes to the counter");
  },
};

export const alarm: Part = {
  name: "alarm",
  weight: 3,

  async play(client) {
    const { journal } = client.world;

    await client.send({ type: "errand.start", to: "alarm", data: { wait: WAIT } });
    await journal.until(() => journal.stateOf("errand:alarm") === "done");
  },

  check({ world: { journal } }) {
    const [set, rung, ...more] = journal.events(/^errand\./, "errand:alarm");
    assert(set && rung && rung.at - set.at >= WAIT && more.length === 0, "the alarm rang early, or not once");
  },
};
