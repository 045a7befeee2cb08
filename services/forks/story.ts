// A run's events in one list, to choose the place of a fork from.
import type { AnyMachineSnapshot } from "xstate";
import type { AgentDefinition } from "../../events/definitions.ts";
import type { BareEvent } from "../../events/envelope.ts";
import type { History } from "../history/history.ts";
import { movesIn, type Readers } from "../history/moves.ts";

export interface Beat extends BareEvent {
  n: number;
  stream: string;
  /** The index of its commit. A fork keeps all of a commit, or none. */
  commit: number;
  /** The state that its commit left its actor in. */
  state: AnyMachineSnapshot["value"];
  /** If it befell an agent. */
  agent?: AgentDefinition;
  /** It is part of the drawing of lessons, which comes when the result is settled. */
  isAfterthought: boolean;
}

export type Story = Beat[];

export function storyOf(history: History, readers: Readers): Story {
  const indexes = new Map(history.commits.map((commit, index) => [commit, index]));
  const story: Story = [];

  for (const { commit, first, events, after } of movesIn(history, readers)) {
    const { parent } = after.origin;
    const shared = {
      stream: commit.stream,
      commit: indexes.get(commit) as number,
      state: commit.state,
      agent: commit.kind === "agent" ? after.state.context.definition : undefined,
      isAfterthought: parent?.kind === "orchestrator" && parent.key === "learn",
    };

    for (const [index, event] of events.entries()) story.push({ ...event, ...shared, n: first + index });
  }
  return story;
}

export function lastIn(story: Story, stream: string, type?: string): Beat | undefined {
  return story.findLast((beat) => beat.stream === stream && (type === undefined || beat.type === type));
}

export function hasFailed(state: Beat["state"] | undefined): boolean {
  return state === "failed" || state === "rejected";
}
