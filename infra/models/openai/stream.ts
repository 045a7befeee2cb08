import type OpenAI from "openai";
import { asText } from "../../../events/json.ts";
import type { Usage } from "../../../events/model.ts";
import { type CallPiece, joinCalls } from "../call-pieces.ts";
import type { Draft } from "../draft.ts";
import { endingOf } from "../finish-reason.ts";
import type { Ending } from "../streaming-client.ts";
import { usageOf } from "../usage.ts";

/** Thinking is `reasoning` to Ollama, and `reasoning_content` to llama.cpp. */
type Delta = OpenAI.ChatCompletionChunk.Choice.Delta & { reasoning?: string; reasoning_content?: string };

export async function read(
  chunks: AsyncIterable<Partial<OpenAI.ChatCompletionChunk>>,
  draft: Draft,
): Promise<Ending | undefined> {
  const pieces: CallPiece[] = [];
  let counts: Partial<OpenAI.CompletionUsage> = {};
  let reason: string | undefined;
  let refusal = "";

  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    const delta: Delta = choice?.delta ?? {};

    draft.write("thinking", delta.reasoning_content || delta.reasoning);
    draft.write("text", delta.content);
    pieces.push(...(delta.tool_calls ?? []).map(piece));

    refusal += delta.refusal ?? "";
    counts = chunk.usage ?? counts;
    reason ||= choice?.finish_reason ?? undefined;
  }

  for (const call of joinCalls(pieces)) draft.add(call);

  // A refusal finishes with an ordinary "stop".
  const ending = endingOf(reason, usage(counts));
  return ending && refusal ? { ...ending, stop: "refused", reason: refusal } : ending;
}

/** Whatever the types say, servers send null for what is missing, and some send arguments as an object. */
function piece({ index, id, function: called }: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall): CallPiece {
  return { index: index ?? undefined, id, name: called?.name, arguments: asText(called?.arguments ?? "") };
}

function usage(counts: Partial<OpenAI.CompletionUsage>): Usage {
  return usageOf({
    input: counts.prompt_tokens,
    output: counts.completion_tokens,
    cacheRead: counts.prompt_tokens_details?.cached_tokens,
    thinking: counts.completion_tokens_details?.reasoning_tokens,
  });
}
