import type { CompletionEvent, ContentChunk, ToolCall, UsageInfo } from "@mistralai/mistralai/models/components";
import { asText, isObject } from "../../../events/json.ts";
import type { Usage } from "../../../events/model.ts";
import { type CallPiece, joinCalls } from "../call-pieces.ts";
import type { Draft } from "../draft.ts";
import { endingOf } from "../finish-reason.ts";
import type { Ending } from "../streaming-client.ts";
import { usageOf } from "../usage.ts";

export async function read(events: AsyncIterable<CompletionEvent>, draft: Draft): Promise<Ending | undefined> {
  const pieces: CallPiece[] = [];
  let counts: UsageInfo = {};
  let reason: string | undefined;

  for await (const { data } of events) {
    const [choice] = data.choices;
    const content = choice?.delta.content ?? [];

    if (typeof content === "string") draft.write("text", content);
    else for (const chunk of content) write(chunk, draft);

    pieces.push(...(choice?.delta.toolCalls ?? []).map(piece));
    counts = data.usage ?? counts;
    reason ||= choice?.finishReason ?? undefined;
  }

  for (const call of joinCalls(pieces)) draft.add(call);
  return endingOf(reason, usage(counts));
}

function write(chunk: ContentChunk, draft: Draft): void {
  if (chunk.type === "text") draft.write("text", chunk.text);
  if (chunk.type !== "thinking") return;

  for (const thought of chunk.thinking) draft.write("thinking", "text" in thought ? thought.text : "");
  if (chunk.signature) draft.sign(chunk.signature);
}

/** The SDK spells a missing id "null". */
function piece({ index, id, function: called }: ToolCall): CallPiece {
  return { index, id: id === "null" ? undefined : id, name: called.name, arguments: asText(called.arguments) };
}

function usage({ promptTokens, completionTokens, prompt_tokens_details: details }: UsageInfo): Usage {
  const cached = isObject(details) ? details.cached_tokens : undefined;

  return usageOf({
    input: promptTokens,
    output: completionTokens,
    cacheRead: typeof cached === "number" ? cached : undefined,
  });
}
