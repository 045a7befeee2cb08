import { agent } from "../../crashes/model.ts";
import { type Part, workflow } from "./part.ts";

/** Three agents want the same money at once. The checks of every budget apply. */
export const budget: Part = {
  name: "budget",
  weight: 4,
  files: {
    "agents/talker.yaml": agent("Talker"),
    "workflows/spree.yaml": { steps: { talk: { agent: "talker", task: "Talk of {{ item }}", for_each: [1, 2, 3] } } },
  },
  play: (client) => client.run(workflow("spree", { maxCost: client.world.random.pick([0.01, 0.5, 2, 4]) })),
};
