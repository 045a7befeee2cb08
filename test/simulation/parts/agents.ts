import { agent } from "../../crashes/model.ts";
import type { Part } from "./part.ts";

export const task: Part = {
  name: "task",
  weight: 8,
  files: { "agents/clerk.yaml": agent("Clerk", { tools: ["look", "pay", "refund"] }) },
  play: (client) => client.run({ type: "agent.start", to: "task", data: { agent: "clerk", task: "Serve task" } }),
};

export const team: Part = {
  name: "team",
  weight: 4,
  files: { "agents/lead.yaml": agent("Lead", { agents: ["clerk"] }) },
  play: (client) =>
    client.run({ type: "agent.start", to: "team", data: { agent: "lead", task: "Hand it on" } }, { cancels: 0.5 }),
};
