// When a conversation outgrows its window, its older part is replaced by notes.
import type { ModelRequest } from "../../commands/model.ts";
import type { Message } from "../../events/model.ts";
import { paragraphs, quote } from "../runs/briefs.ts";
import { bytesIn, head } from "./bytes.ts";
import type { AgentContext } from "./context.ts";
import { BYTES_PER_TOKEN, factsOf, notesLimit, outputLimit, type Sized, sized, sum } from "./request.ts";
import { linesOf } from "./transcript.ts";

/** How much of the room is in use afterwards. Less means that it happens less often, and forgets more. */
const KEPT_SHARE = 0.5;
/** In bytes. */
const SMALL_TURN = 2000;
const MOST_IN_A_LIST = 150;

/** How many messages after the task must go, for the request to fit. A reply and its results go together. */
export function dropsFor(agent: AgentContext, model: string, { shown, bytes, tokens }: Sized): number {
  const { window } = factsOf(agent, model);
  const room = (window ?? Number.POSITIVE_INFINITY) - (outputLimit(agent, model) ?? 0);
  if (window === undefined || tokens.likely <= room) return 0;

  const tokensPerByte = Math.max(tokens.likely / bytes, 1 / BYTES_PER_TOKEN);
  const fixed = bytes - sum(shown.slice(1), "bytes") - bytesIn(agent.notes ?? "");
  let used = fixed * tokensPerByte + notesLimit(window);
  let keptFrom = shown.length;

  for (let index = shown.length - 1; index > 0; index--) {
    used += (shown[index]?.bytes ?? 0) * tokensPerByte;

    // The model has yet to see the newest results, so they stay if they possibly can.
    if (used > (keptFrom === shown.length ? room : room * KEPT_SHARE)) break;
    if (shown[index]?.message.role === "assistant") keptFrom = index;
  }

  // Dropping a newest turn that is small would not be the cure, and the model would never see any result.
  const newest = shown.findLastIndex(({ message }) => message.role === "assistant");
  const isSmall = newest > 0 && sum(shown.slice(newest), "bytes") <= SMALL_TURN;
  return (isSmall ? Math.min(keptFrom, newest) : keptFrom) - 1;
}

/** The request for notes on what is being dropped. It fits the window, whatever that holds. */
export function notesRequest(agent: AgentContext, model: string): Pick<Sized, "request" | "tokens"> {
  const { window = 0, maxOutput = window } = factsOf(agent, model);
  const instructions = agent.definition.compactor ?? "";
  const room = Math.floor(window * 0.7 * BYTES_PER_TOKEN) - bytesIn(instructions);

  const background = paragraphs(
    quote("task", head(agent.task ?? "", room / 8)),
    agent.notes !== undefined && quote("earlier_notes", head(agent.notes, room / 4)),
  );
  const lines = dropped(agent, model).flatMap(linesOf);
  const text = paragraphs(background, quote("conversation", fitted(lines, room - bytesIn(background))));

  const request: ModelRequest = {
    model,
    agent: "compactor",
    instructions,
    messages: [{ role: "user", text }],
    tools: [],
    maxTokens: Math.min(notesLimit(window), maxOutput),
  };
  const bytes = bytesIn(instructions + text);
  return { request, tokens: { likely: Math.ceil(bytes / BYTES_PER_TOKEN), most: bytes + 100 } };
}

/** The model's notes. If it gave none, the earlier ones and a list of the newest calls must do. */
export function notesFrom(agent: AgentContext, written: string): string {
  const size = notesLimit(factsOf(agent, agent.model).window ?? 0) * BYTES_PER_TOKEN;
  if (written.trim()) return head(written.trim(), size);

  const earlier = head(agent.notes ?? "", size / 2);
  const calls = dropped(agent, agent.model).flatMap((message) =>
    message.role === "assistant" ? linesOf(message) : [],
  );
  const newest = calls.slice(-Math.ceil(size / 2 / MOST_IN_A_LIST)).map((line) => head(line, MOST_IN_A_LIST));
  return head(paragraphs(earlier, newest.join("\n")), size);
}

function dropped(agent: AgentContext, model: string): Message[] {
  return sized(agent, model)
    .shown.slice(1, 1 + agent.drops)
    .map(({ message }) => message);
}

/** Cuts the longest lines first, and then leaves out the oldest. */
function fitted(lines: string[], room: number): string[] {
  const fits = (some: string[]): boolean => some.length === 0 || bytesIn(JSON.stringify(some, null, 1)) <= room;
  let kept = lines;

  for (let most = room; most > MOST_IN_A_LIST && !fits(kept); most *= 0.7) kept = kept.map((line) => head(line, most));
  while (!fits(kept)) kept = kept.slice(Math.ceil(kept.length / 4));
  return kept;
}
