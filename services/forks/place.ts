// Where a fork of a failure begins, if it is not told.
import type { ForkRequest } from "../../commands/fork.ts";
import { Problem } from "../../commands/problem.ts";
import { idOf, pathOf, rootOf } from "../../events/address.ts";
import { isEnding } from "../../events/run.ts";
import type { Culprit } from "./blame.ts";
import { type Beat, lastIn, type Story } from "./story.ts";

/** The last event from which the culprit can still go differently. `changed` is the agent that the fork changes. */
export function placeFor(story: Story, culprit: Culprit, asked: ForkRequest, changed: string | undefined): Beat {
  const { start, failure } = culprit;
  const isOther = changed !== undefined && changed !== failure.agent?.name;

  if (asked.result !== undefined) return resultBehind(story, failure);
  if (isOther) return lastStartOf(story, changed, failure.n) ?? lastChanceOf(story, culprit);
  if (!start || !failure.agent) return lastChanceOf(story, culprit);

  // A model that could not be asked is not to blame for its earlier replies. One that replied badly may be.
  const turn = lastIn(story, start.stream, "agent.turn.started");
  const hasReplied = (lastIn(story, start.stream, "agent.replied")?.n ?? 0) > (turn?.n ?? 0);
  const startsAfresh = changed !== undefined || (asked.model !== undefined && hasReplied);

  if (!turn || startsAfresh || failure.agent.until?.worktree) return whileOpen(story, start);
  return whileOpen(
    story,
    (asked.message === undefined && hasReplied && failedCallOf(story, start.stream)?.start) || turn,
  );
}

/** The latest start of an agent, or of any, up to an event. */
export function lastStartOf(story: Story, name: string | undefined, n: number): Beat | undefined {
  const start = story.slice(0, n).findLast((beat) => beat.type === "agent.started" && isOf(beat, name));
  return start && whileOpen(story, start);
}

/** Without a name: of any agent that bears on the result. */
export function isOf({ agent, isAfterthought }: Beat, name: string | undefined): boolean {
  return agent !== undefined && (name === undefined ? !isAfterthought : agent.name === name);
}

export function placeText({ n, type, stream, data }: Beat): string {
  const step = typeof data.step === "string" ? `/${data.step}` : "";
  const owner = `${pathOf(stream)}${step}`.slice(1);
  return `event ${n} (${type}${owner && ` of ${owner}`})`;
}

function lastChanceOf(story: Story, { start, failure }: Culprit): Beat {
  if (start) return whileOpen(story, start);

  const cause = `The failure is the workflow's own, at ${placeText(failure)}, and a fork keeps the workflow as it was.`;
  throw new Problem("invalid", `${cause} Start a new run, or name an earlier event to fork at.`);
}

/** A run may fail in the very commit that holds the event, and then it takes the commit before. */
function whileOpen(story: Story, beat: Beat): Beat {
  if (!isEnding(beat.state)) return beat;

  const earlier = story.findLast(({ commit }) => commit < beat.commit);
  if (earlier) return earlier;
  throw new Problem("invalid", `Run "${idOf(rootOf(beat.stream))}" failed as it began. Start a new run.`);
}

/** Of the calls that an agent made last, the first that failed. */
function failedCallOf(story: Story, stream: string): Culprit | undefined {
  const own = story.filter((beat) => beat.stream === stream);
  const isCall = ({ type }: Beat): boolean => type === "agent.tool.requested" || type === "agent.delegated";
  const calls = own.filter(isCall);

  for (const start of calls.filter(({ commit }) => commit === calls.at(-1)?.commit)) {
    const failure = own.find(({ type, data }) => type === "agent.tool.failed" && data.call === start.data.call);
    if (failure) return { start, failure };
  }
}

/** The event that holds the failed call's result. */
function resultBehind(story: Story, failure: Beat): Beat {
  if (!failure.agent) return failure;

  const found = failedCallOf(story, failure.stream)?.failure;
  if (found) return found;
  throw new Problem("invalid", `No call of ${failure.agent.name} failed. Name the event whose result to replace.`);
}
