// Follows a failure down the tree, to where it began.
import { attemptKey } from "../../actors/calls/effects.ts";
import { childOf, parentOf } from "../../events/address.ts";
import type { Failure } from "../../events/failure.ts";
import { type Beat, hasFailed, lastIn, type Story } from "./story.ts";

export interface Culprit {
  /** Of the agent, step or other run. Undefined for a step that failed before it could start. */
  start: Beat | undefined;
  /** The event that says so. */
  failure: Beat;
}

export function culpritIn(story: Story, stream: string): Culprit {
  const own = story.filter((beat) => beat.stream === stream);
  const itself = { start: own[0], failure: own.at(-1) as Beat };

  // An agent is told when a sub-agent fails, and a debate that says no has done its work.
  if (itself.failure.agent || itself.failure.type === "debate.rejected") return itself;
  if (own[0]?.type === "workflow.started") return stepToBlame(story, own);

  const child = story.findLast(
    (beat) => parentOf(beat.stream) === stream && hasFailed(beat.state) && !beat.isAfterthought,
  );
  return child ? culpritIn(story, child.stream) : itself;
}

/** The steps that fail later may only have been cut short. A diagnosis comes after the last try of the step's own. */
function stepToBlame(story: Story, own: Story): Culprit {
  const failures = own.filter(({ type }) => type === "workflow.step.failed");
  const failure = failures.find(({ data }) => (data.error as Failure).code !== "cancelled") ?? failures[0];
  if (!failure) return { start: undefined, failure: own.at(-1) as Beat };

  const { step } = failure.data;
  const start = own.findLast(({ type, data }) => type === "workflow.step.started" && data.step === step);
  const child = childOf(failure.stream, attemptKey(String(step), start?.data.attempt as number | undefined));

  return lastIn(story, child) ? culpritIn(story, child) : { start, failure };
}
