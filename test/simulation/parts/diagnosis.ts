import assert from "node:assert/strict";
import { MENDED } from "../model.ts";
import { BAD } from "../tools.ts";
import { call, type Part, workflow } from "./part.ts";

/** A payment is turned down, and is made again with another input once a person agrees. */
export const diagnosis: Part = {
  name: "diagnosis",
  weight: 3,
  files: { "workflows/mend.yaml": { steps: { pay: { ...call("pay", BAD), diagnose: true } } } },
  play: (client) => client.run(workflow("mend")),

  check({ world: { journal, executions } }) {
    const approval = journal.events("approval.granted").find(({ stream }) => stream.startsWith("mend"));

    for (const { after } of executions.filter(({ label }) => label.startsWith(MENDED))) {
      assert(approval && approval.index < after, "a changed payment was made before it was approved");
    }
    for (const { data } of journal.events<{ output: { pay: string } }>("workflow.completed", "mend")) {
      assert(data.output.pay.startsWith(MENDED), "the step did not end as its diagnosis did");
    }
  },
};
