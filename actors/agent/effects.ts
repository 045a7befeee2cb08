import type { ModelCall } from "../../commands/model.ts";
import { providerSubject } from "../../commands/provider.ts";
import type { AgentEvent } from "../../events/agent.ts";
import { splitModel } from "../../events/model.ts";
import type { CallEffect, Effects } from "../effects.ts";
import { toolCallEffects } from "../tool-calls/effects.ts";
import { onAnswered } from "./asking.ts";
import { notesRequest } from "./compaction.ts";
import type { AgentContext } from "./context.ts";
import { callerOf } from "./decide.ts";
import type { AgentState } from "./machine.ts";
import { factsOf, type Sized, sized } from "./request.ts";
import { hasAlternative, isUnderway } from "./routing.ts";

export function effects(state: AgentState): Effects<AgentState, AgentEvent> {
  const { context } = state;
  const { turn, tries, retryAt } = context;

  switch (state.value) {
    case "thinking":
      return [modelCall(context, tries === 0 ? `turn-${turn}` : `turn-${turn}:retry-${tries}`, sized)];

    case "compacting":
      // Notes that were cut short would replace the history for good.
      return [modelCall({ ...context, insists: true }, `turn-${turn}:notes-${tries}`, notesRequest)];

    case "backingOff": {
      const settle = (): AgentEvent[] => [{ type: "agent.retry.due", data: {} }];
      return [{ type: "timer", key: `turn-${turn}:backoff-${tries}`, at: retryAt, settle }];
    }

    default:
      return [toolCallEffects(state, callerOf, state.value === "cancelling")];
  }
}

function modelCall(
  agent: AgentContext,
  key: string,
  render: (agent: AgentContext, model: string) => Pick<Sized, "request" | "tokens">,
): CallEffect<AgentState, AgentEvent> {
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
    };
  }

  return {
    type: "call",
    key,
    to: providerSubject(splitModel(model).provider),
    input,
    repeat: "safe",
    isOptional: hasAlternative(agent, model),
    essence: () => null,
    settle: onAnswered,
  };
}
