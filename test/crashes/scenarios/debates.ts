import { expect } from "vitest";
import { taskOf } from "../../support/scripted-model.ts";
import { ASSENT, agent } from "../model.ts";
import { completed, type Scenario, start } from "../scenario.ts";

const main = start("workflow", { workflow: "main" });
const MEMBERS = { "agents/ann.yaml": agent("Ann"), "agents/bob.yaml": agent("Bob") };

export const DEBATES: Scenario[] = [
  {
    name: "an election of two rounds",
    files: {
      ...MEMBERS,
      "workflows/main.yaml": { steps: { pick: { debate: "Which?", members: ["ann", "bob"], options: ["x", "y"] } } },
    },
    roles: {
      Ann: () => ({ json: { reason: "Best.", choice: "x" } }),
      Bob: (request) => ({ json: { reason: "Well.", choice: taskOf(request).includes("last_ballots") ? "x" : "y" } }),
    },
    start: main,
    runs: completed({ pick: expect.objectContaining({ approved: true, result: "x" }) }),
  },
  {
    name: "a debate whose first proposal is opposed",
    files: {
      ...MEMBERS,
      "workflows/main.yaml": { steps: { talk: { debate: "How?", members: ["ann", { agent: "bob", veto: true }] } } },
    },
    roles: {
      Ann: (request) => (request.output ? ASSENT : `Plan ${taskOf(request).includes("<reviews>") ? "B" : "A"}`),
      Bob: (request) =>
        taskOf(request).includes("Plan B")
          ? ASSENT
          : { json: { approve: false, severity: "high", confidence: "high", reason: "Unsafe." } },
    },
    start: main,
    runs: completed({ talk: expect.objectContaining({ approved: true, result: "Plan B" }) }),
  },
];
