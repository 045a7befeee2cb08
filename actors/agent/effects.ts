import type { Outcome } from "../../commands/letter.ts";
import type { ModelCall } from "../../commands/model.ts";
import { providerSubject } from "../../commands/provider.ts";
import type { AgentEvent } from "../../events/agent.ts";
import { splitModel } from "../../events/model.ts";
import { callEffects } from "../calls/effects.ts";
import type { CallEffect, Effects } from "../effects.ts";
import { onAnswered, paidFor } from "./asking.ts";
import { notesRequest } from "./compaction.ts";
import type { AgentContext, Busy } from "./context.ts";
import { callerOf, lastWords } from "./decide.ts";
import { delegateEffects } from "./delegates.ts";
import type { AgentState } from "./machine.ts";
import { recollection, storage } from "./remembering.ts";
import { factsOf, type Sized, sized } from "./request.ts";
import { hasAlternative, isUnderway } from "./routing.ts";
import { preparation, restoration, roundCheck } from "./until.ts";

type OwnCall = CallEffect<AgentState, AgentEvent>;

const OWN_CALLS: Record<Busy, (agent: AgentContext) => OwnCall> = {
  thinking: (agent) => modelCall(agent, `turn-${agent.turn}${agent.tries ? `:retry-${agent.tries}` : ""}`, sized),
  // Notes that were cut short would replace the history for good.
  compacting: (agent) =>
    modelCall({ ...agent, insists: true }, `turn-${agent.turn}:notes-${agent.tries}`, notesRequest),
  preparing: preparation,
  checking: roundCheck,
};

export function effects(state: AgentState): Effects<AgentState, AgentEvent> {
  const { context, value } = state;
  const { turn, tries, retryAt, heard, interrupted } = context;

  switch (value) {
    case "thinking":
    case "compacting":
    case "preparing":
    case "checking":
      return [OWN_CALLS[value](context)];

    case "recalling":
      return [recollection(context)];
    case "storing":
      return [storage(context)];
    case "restoring":
      return [restoration(context)];

    case "backingOff": {
      const settle = (): AgentEvent[] => [{ type: "agent.retry.due", data: {} }];
      return [{ type: "timer", key: `turn-${turn}:backoff-${tries}`, at: retryAt, settle }];
    }

    case "answering": {
      const command = { type: "conversation.hear", to: "..", data: { text: lastWords(context), heard: heard.length } };
      const settle = (): AgentEvent[] => [{ type: "agent.answer.sent", data: {} }];
      return [{ type: "send", key: `turn-${turn}:answer`, kind: "conversation", command, settle }];
    }

    default:
      if (interrupted) return [stopping(context, interrupted)];
      return [callEffects(state, callerOf, value === "cancelling"), delegateEffects(state)];
  }
}

/** The call stays open until its stream or its processes have gone. */
function stopping(agent: AgentContext, busy: Busy): OwnCall {
  const settle = (outcome: Outcome): AgentEvent[] => [
    ...(busy === "thinking" || busy === "compacting" ? paidFor(agent, outcome, busy === "compacting") : []),
    { type: "agent.call.stopped", data: {} },
  ];
  return { ...OWN_CALLS[busy](agent), stop: true, settle };
}

function modelCall(
  agent: AgentContext,
  key: string,
  render: (agent: AgentContext, model: string) => Pick<Sized, "request" | "tokens">,
): OwnCall {
  const { model, policy, insists } = agent;

  function input(): ModelCall {
    const { request, tokens } = render(agent, model);

    return {
      request,
      tokens,
      price: factsOf(agent, model).price,
      caps: policy.caps ?? [],
      priority: policy.priority ?? "normal",
      insists,
      isUnderway: isUnderway(agent),
      hasWebhook: policy.hasWebhook,
    };
  }

  return {
    type: "call",
    key,
    to: providerSubject(splitModel(model).provider),
    input,
    repeat: "safe",
    isOptional: agent.definition.isDispensable || hasAlternative(agent, model),
    essence: () => null,
    settle: onAnswered,
  };
}
