import assert from "node:assert/strict";
import { agent } from "../../crashes/model.ts";
import { type Part, workflow } from "./part.ts";

export const debate: Part = {
  name: "debate",
  weight: 2,
  files: {
    "agents/judge.yaml": agent("Judge"),
    "workflows/moot.yaml": { steps: { talk: { debate: "How?", members: ["talker", { agent: "judge", veto: true }] } } },
  },
  play: (client) => client.run(workflow("moot"), { cancels: 0.4 }),
};

/** Its plan pays, so it is debated. It recalls before, and learns afterwards. */
export const goal: Part = {
  name: "goal",
  weight: 1,
  play: (client) => client.run({ type: "orchestrator.start", to: "goal", data: { goal: "Serve" } }),

  check({ world: { journal, executions } }) {
    const [decision] = journal.events("orchestrator.decided", "goal");

    for (const { after } of executions.filter(({ label }) => label.startsWith("goal "))) {
      assert(decision?.data.approved && decision.index < after, "a plan ran before it was approved");
    }
  },
};
