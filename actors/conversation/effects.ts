import { CANCEL } from "../../commands/run.ts";
import type { ConversationEvent } from "../../events/conversation.ts";
import { callEffects } from "../calls/effects.ts";
import type { Effects } from "../effects.ts";
import { relay } from "../runs/children.ts";
import { childEnding } from "../runs/lifecycle.ts";
import { BRIEFS, coderBrief } from "./briefs.ts";
import { callerOf, onCoderEnded, onHelperEnded } from "./decide.ts";
import { type ConversationState, isSummaryHeldBack } from "./machine.ts";

const DISMISS = { type: "agent.dismiss", data: {} };

export function effects(state: ConversationState): Effects<ConversationState, ConversationEvent> {
  const { value, context } = state;
  const { opening, helper, coder, routes } = context;
  const stop = value === "cancelling" ? CANCEL : undefined;
  if (!opening) return [];

  const wanted: Effects<ConversationState, ConversationEvent> = [callEffects(state, callerOf, false)];

  if (helper && !isSummaryHeldBack(context)) {
    wanted.push({
      type: "child",
      key: helper === "router" ? `router-${routes}` : helper,
      kind: "agent",
      start: () => BRIEFS[helper](context, opening),
      stop,
      settle: (outcome, current) => onHelperEnded(childEnding(outcome), current),
    });
  }

  if (coder) {
    wanted.push({
      type: "child",
      key: coder.key,
      kind: "agent",
      start: () => coderBrief(context, opening, coder),
      stop: value === "closing" ? DISMISS : stop,
      settle: (outcome, current, moment) => onCoderEnded(childEnding(outcome), current, moment),
    });
    if (!stop) wanted.push(...relay(coder.key, { ...coder, kind: "agent" }, coder.messages));
  }

  return wanted;
}
