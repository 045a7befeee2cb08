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

/** A value whose type is an interface does not count as JSON to the compiler, so input is checked only when it is sent. */
type Loose<Data> = Data extends unknown
  ? "input" extends keyof Data
    ? Omit<Data, "input"> & { input?: unknown }
    : Data
  : never;

/** The data of any command that starts a run. */
export type StartOptions = Loose<DataOf<StartType>> & {
  /** Starting an id that exists attaches to that run, and is refused if the input differs. */
  id?: string;
};

/** A field that is undefined counts as absent. */
export function startOf(options: object): { type: StartType; data: object } {
  const data = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const [, type = "orchestrator.start"] = STARTS.find(([field]) => field in data) ?? [];

  return { type, data };
}
