import { z } from "zod";
import { AgentDefinition } from "../events/definitions.ts";
import { Policy } from "../events/run.ts";
import type { Typed } from "../events/schemas.ts";
import { answerCommands, cancelCommands, startOptions, Text } from "./run.ts";

/** `agent.start` as anyone may send it. With the project's definitions added, it becomes `agent.launch`. */
export const StartAgent = z.strictObject({ agent: z.string(), task: Text, ...startOptions });

export const agentCommands = {
  "agent.launch": z.object({ agent: z.string(), task: z.string(), definition: AgentDefinition, policy: Policy }),
  ...cancelCommands,
  ...answerCommands,
};

export type AgentCommand = Typed<typeof agentCommands>;
