import { expect } from "vitest";
import { agent, calls, heardIn, planners, worker } from "../model.ts";
import { completed, RUN, type Scenario, say, start, when } from "../scenario.ts";

export const AGENTS: Scenario[] = [
  {
    name: "an agent that delegates, asks the user and gets a message",
    files: {
      "agents/lead.yaml": agent("Lead", { tools: ["ask_user", "ship"], agents: ["clerk", "asker"] }),
      "agents/clerk.yaml": agent("Clerk", { tools: ["pay"] }),
      "agents/asker.yaml": agent("Asker", { tools: ["ask_user"] }),
    },
    roles: {
      Lead: worker(
        {
          calls: [
            ["clerk", { task: "Pay." }],
            ["asker", { task: "Ask." }],
            ["ship", { label: "b" }],
          ],
        },
        { calls: [["ask_user", { question: "Size?" }]] },
      ),
      Clerk: worker(calls("pay", "a")),
      Asker: worker({ calls: [["ask_user", { question: "Colour?" }]] }),
    },
    start: start("agent", { agent: "lead", task: "Lead." }),
    cues: [when(RUN, "agent.delegated", say("Hurry"))],
    answer: (wait) => ({ type: "run.say", data: { text: wait.run === RUN ? "Large" : "Red" } }),
    takesMessages: true,
    runs: completed("a, Red, b, Large, Hurry"),
    deeds: ["a", "b"],
  },
  {
    name: "a message to a goal",
    roles: { ...planners(["look"]), Worker: worker(calls("look", "a")) },
    start: start("orchestrator", { goal: "Look." }),
    cues: [when(`${RUN}/execute-1/only`, "agent.started", say("Hurry"))],
    takesMessages: true,
    runs: completed("a, Hurry | Hurry"),
  },
  {
    name: "until, over two rounds",
    files: { "agents/fixer.yaml": agent("Fixer", { tools: ["write_file"], until: "test -f fixed.txt" }) },
    roles: {
      Fixer(request) {
        if (!heardIn(request).some((text) => text.startsWith("This is round 2"))) return "Not yet.";
        if (request.messages.some(({ role }) => role === "tool")) return "Fixed.";
        return { calls: [["write_file", { path: "fixed.txt", content: "yes" }]] };
      },
    },
    start: start("agent", { agent: "fixer", task: "Fix it." }),
    takesMessages: true,
    runs: completed("Fixed."),

    check({ world }) {
      const rounds = world.commits.flatMap(({ events }) => events.filter(({ type }) => type === "agent.round.checked"));
      expect(rounds.map(({ data }) => data.round)).toEqual(rounds.map((_round, index) => index + 1));
    },
  },
];
