// What the library and the client make of the options of `start`. No schema is loaded.
import type { DataOf } from "./typed.ts";

/** The first of these fields that a start has tells its command. */
const STARTS = Object.entries({
  workflow: "workflow.start",
  message: "conversation.start",
  agent: "agent.start",
  tool: "tool.call",
  prompt: "provider.generate",
  goal: "orchestrator.start",
} as const);

type StartType = (typeof STARTS)[number][1];

/** The data of any command that starts a run. */
export type StartOptions = DataOf<StartType> & {
  /** Starting an id that exists attaches to that run, and is refused if the input differs. */
  id?: string;
};

/** A field that is undefined counts as absent. */
export function startOf(options: object): { type: StartType; data: object } {
  const data = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const [, type = "orchestrator.start"] = STARTS.find(([field]) => field in data) ?? [];

  return { type, data };
}
