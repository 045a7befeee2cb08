import { type Say, taskOf } from "../../support/scripted-model.ts";
import { agent, calls, REFUSAL, worker } from "../model.ts";
import { call, completed, type Scenario, start } from "../scenario.ts";

const main = start("workflow", { workflow: "main" });
const finding = (remedy: string, more: object = {}): Say => ({
  json: { finding: "It is stuck.", remedy, guidance: "Try the key.", ...more },
});

const FILES = {
  "agents/clerk.yaml": agent("Clerk", { tools: ["pay"] }),
  "workflows/main.yaml": { steps: { work: { agent: "clerk", task: "Work.", diagnose: true } } },
};

export const DIAGNOSES: Scenario[] = [
  {
    name: "a diagnosis that retries",
    files: FILES,
    roles: {
      Clerk: (request) =>
        (taskOf(request).includes("Try the key") ? worker(calls("pay", "b")) : worker(calls("pay", "a"), REFUSAL))(
          request,
        ),
      Diagnostician: () => finding("retry"),
    },
    start: main,
    runs: completed({ work: "b" }),
    deeds: ["a", "b"],
  },
  {
    name: "a diagnosis that asks the user",
    files: FILES,
    roles: {
      Clerk: (request) => (taskOf(request).includes("Under the mat") ? "Found." : REFUSAL),
      Diagnostician: (request) => finding(taskOf(request).includes("Under the mat") ? "retry" : "ask_user"),
    },
    start: main,
    answer: () => ({ type: "run.say", data: { text: "Under the mat" } }),
    runs: completed({ work: "Found." }),
  },
  {
    name: "a diagnosis that changes a tool's input",
    files: { "workflows/main.yaml": { steps: { pay: call("pay", "bad", { diagnose: true }) } } },
    roles: { Diagnostician: () => finding("retry", { input: { label: "good" } }) },
    start: main,
    answer: () => ({ type: "run.approve", data: {} }),
    runs: completed({ pay: "good" }),
    deeds: ["good"],
  },
  {
    name: "a diagnosis of a sub-agent",
    files: { ...FILES, "agents/lead.yaml": agent("Lead", { agents: ["clerk"] }) },
    roles: {
      Lead(request) {
        const hand: Say = { calls: [["clerk", { task: "Work." }]] };
        return JSON.stringify(request.messages).includes("Found.") ? "Done." : hand;
      },
      Clerk: (request) => (taskOf(request).includes("Try the key") ? "Found." : REFUSAL),
      Diagnostician: () => finding("retry"),
    },
    start: start("agent", { agent: "lead", task: "Lead." }),
    runs: completed("Done."),
  },
];
