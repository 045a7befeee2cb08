import type { ModelRequest } from "../../commands/model.ts";
import { providerSubject } from "../../commands/provider.ts";
import type { AgentEvent } from "../../events/agent.ts";
import { splitModel } from "../../events/model.ts";
import type { Effects } from "../effects.ts";
import { toolCallEffects } from "../tool-calls/effects.ts";
import { instructionsOf } from "./answer.ts";
import type { AgentContext } from "./context.ts";
import { callerOf, onReply } from "./decide.ts";
import type { AgentState } from "./machine.ts";
import { messagesOf } from "./transcript.ts";

export function effects(state: AgentState): Effects<AgentState, AgentEvent> {
  const { definition, turn, retries, retryAt } = state.context;
  const [model = ""] = definition.models;

  if (state.value === "thinking") {
    return [
      {
        type: "call",
        key: retries === 0 ? `turn-${turn}` : `turn-${turn}:retry-${retries}`,
        to: providerSubject(splitModel(model).provider),
        input: () => requestOf(state.context, model),
        repeat: "safe",
        essence: () => null,
        settle: onReply,
      },
    ];
  }

  if (state.value === "backingOff") {
    const settle = (): AgentEvent[] => [{ type: "agent.retry.started", data: {} }];
    return [{ type: "timer", key: `turn-${turn}:backoff-${retries}`, at: retryAt, settle }];
  }

  return [toolCallEffects(state, callerOf, state.value === "cancelling")];
}

function requestOf({ definition, transcript }: AgentContext, model: string): ModelRequest {
  const { name, tools, output, temperature, maxTokens, thinking } = definition;

  return {
    model,
    agent: name,
    instructions: instructionsOf(definition),
    messages: messagesOf(transcript),
    tools: tools.map((tool) => ({ name: tool.name, description: tool.description, input: tool.input })),
    output,
    temperature,
    maxTokens,
    thinking,
  };
}
