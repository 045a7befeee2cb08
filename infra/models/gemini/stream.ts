import type { GenerateContentResponse, GenerateContentResponseUsageMetadata, Part } from "@google/genai/web";
import type { Reply, Usage } from "../../../events/model.ts";
import { type Draft, spelledCall } from "../draft.ts";
import type { Ending } from "../streaming-client.ts";
import { usageOf } from "../usage.ts";

const REFUSED = /SAFETY|RECITATION|BLOCKLIST|PROHIBITED_CONTENT|SPII|LANGUAGE/;

/** There is no end marker: a reply ends with the chunk that holds a finish reason, or blocks the prompt. */
export async function read(chunks: AsyncIterable<GenerateContentResponse>, draft: Draft): Promise<Ending | undefined> {
  let counts: GenerateContentResponseUsageMetadata = {};
  let finished: string | undefined;
  let blocked: string | undefined;

  for await (const { candidates, promptFeedback, usageMetadata } of chunks) {
    for (const part of candidates?.[0]?.content?.parts ?? []) write(part, draft);

    counts = { ...counts, ...usageMetadata };
    finished ??= candidates?.[0]?.finishReason;
    blocked ??= promptFeedback?.blockReason;
  }

  if (blocked) return { stop: "refused", reason: blocked, usage: usage(counts) };
  return finished ? { stop: stopOf(finished), reason: finished, usage: usage(counts) } : undefined;
}

/** A signed part must go back exactly as it came, so it is never joined to its neighbours. */
function write({ text = "", thought, functionCall: call, thoughtSignature: signature }: Part, draft: Draft): void {
  const type = thought ? "thinking" : "text";

  if (call) {
    const spelled = spelledCall(call.id, call.name ?? "", JSON.stringify(call.args ?? {}));
    draft.add(signature ? { ...spelled, signature } : spelled);
  } else if (signature) {
    draft.add({ type, text, signature });
  } else {
    draft.write(type, text);
  }
}

function stopOf(reason: string): Reply["stop"] {
  if (reason === "STOP") return "complete";
  return REFUSED.test(reason) ? "refused" : "truncated";
}

function usage(counts: GenerateContentResponseUsageMetadata): Usage {
  return usageOf({
    input: counts.promptTokenCount,
    output: (counts.candidatesTokenCount ?? 0) + (counts.thoughtsTokenCount ?? 0),
    cacheRead: counts.cachedContentTokenCount,
    thinking: counts.thoughtsTokenCount,
  });
}
