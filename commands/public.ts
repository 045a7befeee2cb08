// The commands that anyone may send, besides those of a user's own actors.
import { Generate, StartAgent } from "./agent.ts";
import { StartConversation } from "./conversation.ts";
import { forkCommands } from "./fork.ts";
import { baseCommands } from "./knowledge.ts";
import { StartGoal } from "./orchestrator.ts";
import { answerCommands, cancelCommands, fundCommands, releaseCommands, undoingCommands } from "./run.ts";
import { CallTool, StartWorkflow } from "./workflow.ts";

export const startCommands = {
  "orchestrator.start": StartGoal,
  "agent.start": StartAgent,
  "workflow.start": StartWorkflow,
  "conversation.start": StartConversation,
  "provider.generate": Generate,
  "tool.call": CallTool,
};

/** For a run of any kind. */
export const runCommands = {
  ...cancelCommands,
  ...fundCommands,
  ...answerCommands,
  ...undoingCommands,
  ...forkCommands,
  ...releaseCommands,
};

export function isStart(type: string): boolean {
  return Object.hasOwn(startCommands, type);
}

export function isForAnyRun(type: string): boolean {
  return Object.hasOwn(runCommands, type);
}

export function isForBase(type: string): boolean {
  return Object.hasOwn(baseCommands, type);
}

/** The kind of actor that takes a command, or `run`. A call to a model is the run of an agent with no tools. */
export function kindOf(type: string): string {
  if (type === "tool.call") return "workflow";
  return type === "provider.generate" ? "agent" : (type.split(".")[0] ?? type);
}
