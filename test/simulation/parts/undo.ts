import assert from "node:assert/strict";
import { call, type Part, workflow } from "./part.ts";

export const undo: Part = {
  name: "undo",
  weight: 4,
  files: {
    "workflows/trip.yaml": {
      steps: { a: call("pay", "trip a"), b: call("ship", "trip b", "a"), c: call("pay", "trip c") },
    },
  },

  async play(client) {
    await client.run(workflow("trip"));
    await client.send({ type: "run.undo", to: "trip" });
    await client.world.journal.until(() => client.world.journal.events(/^undo\.(completed|failed)$/).length > 0);
  },

  /** One undo takes back the calls that were recorded, newest first, and no others. */
  check({ world: { journal, executions } }) {
    const owed = journal
      .events("workflow.step.completed", "trip")
      .map(({ data }) => `undo ${data.output}`)
      .reverse();
    const undos = journal.events<{ doings: { input: { label: string } }[] }>("undo.started");
    const intended = undos.map(({ data }) => data.doings.map(({ input }) => `undo ${input.label}`));
    assert.deepEqual(intended, [owed], "what the undo set out to do");

    const made = executions.flatMap(({ label }) => (label.startsWith("undo ") ? label : []));
    for (const label of made) assert(owed.includes(label), `"${label}" took back a call that had no result`);

    for (const { data } of journal.events<{ call: number }>("undo.call.completed")) {
      assert(made.includes(owed[data.call - 1] ?? ""), "an undo was recorded and never made");
    }
  },
};
