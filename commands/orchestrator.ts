import { z } from "zod";
import { orchestratorEvents } from "../events/orchestrator.ts";
import type { Typed } from "../events/schemas.ts";
import { cancelCommands, signedCommands, startOptions, Text } from "./run.ts";

/** `orchestrator.start` as anyone may send it. With the project's definitions added, it becomes `orchestrator.launch`. */
export const StartGoal = z
  .strictObject({
    goal: Text.describe("What is to be achieved."),
    debate: z.enum(["auto", "always"]).optional().describe("With always, plans that only read are debated too."),
    ...startOptions,
  })
  .describe("Starts a run that plans, debates and carries out a goal.");

export const orchestratorCommands = {
  "orchestrator.launch": orchestratorEvents["orchestrator.started"],
  "run.say": signedCommands["run.say"],
  ...cancelCommands,
};

export type OrchestratorCommand = Typed<typeof orchestratorCommands>;
