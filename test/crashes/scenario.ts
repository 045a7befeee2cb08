import type { Command } from "../../commands/command.ts";
import type { Commit } from "../../events/commit.ts";
import type { Question } from "../../services/runs/waits.ts";
import type { Files } from "../support/folder.ts";
import type { Roles } from "./model.ts";
import type { Outcome } from "./play.ts";

export const RUN = "r";

/** A command that is sent once, as soon as a commit that it has been waiting for is on disk. */
export interface Cue {
  on(commit: Commit): boolean;
  send: Command;
}

export interface Scenario {
  name: string;
  files?: Files;
  roles?: Roles;
  /** Without one, the host drives all and must find its own work. */
  start?: Command;
  cues?: Cue[];
  /** What the person does about an approval or a question, if anything. */
  answer?(wait: Question): Pick<Command, "type" | "data"> | undefined;
  hasWebhook?: boolean;
  /** A message that comes at any moment must reach a model, or be refused. */
  takesMessages?: boolean;

  /** How each run ends, by id, and the label of each unsafe call that takes effect. */
  runs: Record<string, object>;
  deeds?: string[];
  /** What must hold however it is disturbed. */
  check?(outcome: Outcome): void;
}

export const start = (kind: string, data: object): Command => ({ type: `${kind}.start`, to: RUN, data });
export const say = (text: string): Command => ({ type: "run.say", to: RUN, data: { text } });
export const cancel = (to: string): Command => ({ type: "run.cancel", to, data: {} });
export const completed = (output: unknown) => ({ [RUN]: { status: "completed", output } });

/** A step that calls a tool. */
export const call = (tool: string, label: string, more: object = {}) => ({ tool, with: { label }, ...more });

export function when(stream: string, type: string, send: Command): Cue {
  return { on: (commit) => commit.stream === stream && commit.events.some((event) => event.type === type), send };
}
