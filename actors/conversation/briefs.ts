import { Route } from "../../events/conversation.ts";
import { deedsBrief } from "../calls/deeds.ts";
import { assignment, type Launch, paragraphs, quote } from "../runs/briefs.ts";
import { answerSchema } from "../schemas/validator.ts";
import type { Coder, Conversation, Line } from "./machine.ts";

/** In characters: how much of the dialogue is quoted, from its end, and of any one line. */
const FOR_ROUTER = 6000;
const FOR_OTHERS = 60_000;

type Opening = NonNullable<Conversation["opening"]>;
type Brief = (conversation: Conversation, opening: Opening) => Launch;

export const BRIEFS: Record<NonNullable<Conversation["helper"]>, Brief> = {
  reasoner(_conversation, { message, definition, policy }) {
    const tools = definition.coder.tools.map(({ name, description }) => ({ name, description }));
    const task = paragraphs("Define the scope of this request.", quote("request", message), quote("tools", tools));
    return assignment(definition.reasoner, task, policy);
  },

  router({ dialogue, unrouted, routing }, { definition, policy }) {
    const task = paragraphs(
      "Decide where the user's new message goes.",
      quote("conversation", latest(dialogue, FOR_ROUTER)),
      quote("new_message", unrouted.slice(0, routing).join("\n\n")),
    );
    return assignment({ ...definition.router, output: answerSchema(Route) }, task, { ...policy, isUnderway: true });
  },

  summariser({ scope, dialogue, unrouted }, { definition, policy }) {
    const whole = [...dialogue, ...unrouted.map((user) => ({ user }))];
    const task = paragraphs(
      "The conversation is over. Sum it up.",
      quote("scope", scope),
      quote("conversation", latest(whole, FOR_OTHERS)),
    );
    return assignment(definition.summariser, task, { ...policy, isUnderway: true });
  },
};

/** Its task is what the user said last. A Coder that follows a failed one is also told what went before. */
export function coderBrief(
  { scope, dialogue, deeds }: Conversation,
  { definition, policy }: Opening,
  coder: Coder,
): Launch {
  const known = dialogue.slice(0, coder.briefed);
  const start = known.findLastIndex((line) => "coder" in line) + 1;

  const task = paragraphs(
    ...known.slice(start).map((line) => "user" in line && line.user),
    `The Reasoner's notes on the scope of the work follow.\n${quote("scope", scope)}`,
    start > 0 && quote("conversation_so_far", latest(known.slice(0, start), FOR_OTHERS)),
    deedsBrief(deeds),
  );
  return assignment(definition.coder, task, { ...policy, isUnderway: true, deeds }, true);
}

function latest(dialogue: Line[], room: number): Line[] {
  const kept: Line[] = [];

  for (let left = room, index = dialogue.length - 1; left > 0 && index >= 0; index--) {
    const [speaker, text] = Object.entries(dialogue[index] as Line)[0] as [string, string];
    kept.push({ [speaker]: text.slice(0, room / 2).toWellFormed() } as Line);
    left -= Math.min(text.length, room / 2);
  }
  return kept.reverse();
}
