// A fork whose change no agent would meet would only be paid for, and end as its original did.
import { Problem } from "../../commands/problem.ts";
import { isEnding } from "../../events/run.ts";
import { isOf, lastStartOf, placeText } from "./place.ts";
import { lastIn, type Story } from "./story.ts";

/** In these states, an agent will ask no model again. */
const LEAVING: unknown[] = ["storing", "restoring", "cancelling"];

/** Throws unless that agent, or without a name any, may still ask a model once `kept` commits have been copied. */
export function checkHasWorkLeft(
  story: Story,
  name: string | undefined,
  { at, kept }: { at: number; kept: number },
): void {
  const { state: status } = lastIn(story, story[0]?.stream ?? "") ?? {};
  if (!isEnding(status) || status === "cancelled") return;

  const own = story.filter((beat) => isOf(beat, name));
  const states = new Map(own.filter(({ commit }) => commit < kept).map(({ stream, state }) => [stream, state]));
  const isAtWork = [...states.values()].some((state) => !isEnding(state) && !LEAVING.includes(state));
  if (isAtWork || own.some(({ stream }) => !states.has(stream))) return;

  const start = lastStartOf(story, name, story.length);
  const who = name ?? "any agent";

  // The failure may be all that kept it from its turn.
  if (!start && status !== "completed") return;
  if (!start) throw new Problem("invalid", `That run had no work for ${who}, so nothing would change.`);

  const cause = `After event ${at} there is no more work for ${who}, so nothing would change.`;
  throw new Problem("invalid", `${cause} Fork at ${placeText(start)}.`);
}
