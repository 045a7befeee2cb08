import type { ConversationCommand } from "../../commands/conversation.ts";
import { type ConversationEvent, Route } from "../../events/conversation.ts";
import { asText } from "../../events/json.ts";
import { onAnswer, withdrawRequests } from "../calls/answers.ts";
import { question } from "../calls/requests.ts";
import type { Caller } from "../calls/state.ts";
import { type Refusal, refuse } from "../define.ts";
import type { Moment } from "../effects.ts";
import { type ChildEnding, cancel, restart } from "../runs/lifecycle.ts";
import { queue } from "../runs/messages.ts";
import type { Conversation, ConversationState } from "./machine.ts";

export function decide(
  state: ConversationState,
  command: ConversationCommand,
  moment: Moment,
): ConversationEvent[] | Refusal {
  const { value, context } = state;
  const { opening, coder, unrouted, calls } = context;

  switch (command.type) {
    case "conversation.launch":
      if (value === "idle") return [{ type: "conversation.started", data: command.data }];
      return restart(state, opening?.message, command.data.message);

    // A message that crossed with the reply has an answer of its own to come, so there is no pause yet.
    case "conversation.hear":
      return value === "coding"
        ? reply(context, command.data.text, command.data.heard >= (coder?.messages.length ?? 0), moment)
        : [];

    case "run.cancel":
      return cancel(state);

    case "run.say": {
      const { request = calls.entries()[0]?.[1].request?.data.request } = command.data;
      if (request) return onAnswer(callerOf(state), { ...command, data: { ...command.data, request } }, moment, false);

      if (value === "closing") return refuse("That conversation is closing. Start another with: troupe chat");
      return queue(state, command.data, unrouted.length + (coder ? coder.messages.length - coder.told : 0));
    }
  }
}

export function proceed(state: ConversationState, moment: Moment): ConversationEvent[] {
  const { value, context } = state;

  if (value === "paused" && context.unrouted.length > 0) return [{ type: "conversation.routing.started", data: {} }];
  if (value !== "cancelling") return [];

  if (context.calls.size > 0) return withdrawRequests(callerOf(state), moment);
  return context.helper || context.coder ? [] : [{ type: "conversation.cancelled", data: {} }];
}

export function onHelperEnded(ending: ChildEnding, { value, context }: ConversationState): ConversationEvent[] {
  if (value === "cancelling") return [{ type: "conversation.helper.stopped", data: {} }];
  if (value === "routing") return [route(context, ending)];
  if (ending.status !== "completed") return [{ type: "conversation.failed", data: { error: ending.error } }];

  const text = asText(ending.output);
  if (value === "scoping") return [{ type: "conversation.scoped", data: { scope: text } }];
  return [{ type: "conversation.completed", data: { output: text } }];
}

/** A Coder that fails does not end the conversation: the user is told, and may say what to do. */
export function onCoderEnded(ending: ChildEnding, state: ConversationState, moment: Moment): ConversationEvent[] {
  const error = "error" in ending ? ending.error : undefined;
  const ended: ConversationEvent = { type: "conversation.coder.ended", data: { error, trail: error && ending.trail } };
  if (state.value !== "coding") return [ended];

  return [ended, ...reply(state.context, `The work stopped. ${error?.message ?? ""}`, true, moment)];
}

export function callerOf({ context }: ConversationState): Caller<ConversationEvent> {
  return {
    calls: context.calls,
    policy: context.opening?.policy ?? { allow: [] },
    inputOf: () => null,
    completed: (_call, text) => [{ type: "message.queued", data: { text: asText(text) } }],
    failed: () => [],
  };
}

function reply({ dialogue }: Conversation, text: string, pauses: boolean, moment: Moment): ConversationEvent[] {
  const replied: ConversationEvent = { type: "conversation.replied", data: { text } };
  return pauses ? [replied, question(`pause-${dialogue.length}`, text, moment)] : [replied];
}

/** A conversation is never closed over a message that the Router has not seen, or because the Router failed. */
function route({ unrouted, routing }: Conversation, ending: ChildEnding): ConversationEvent {
  const data: Route =
    ending.status === "completed"
      ? Route.parse(ending.output)
      : { next: "coder", reason: `The Router failed: ${ending.error.message}` };

  const isStale = data.next === "summary" && unrouted.length > routing;
  return isStale ? { type: "conversation.routing.started", data: {} } : { type: "conversation.routed", data };
}
