import type Anthropic from "@anthropic-ai/sdk";
import type { Usage } from "../../../events/model.ts";
import { type Draft, spelledCall } from "../draft.ts";
import type { Ending } from "../streaming-client.ts";
import { usageOf } from "../usage.ts";

type Counts = Partial<Anthropic.MessageDeltaUsage>;

const COMPLETE = ["end_turn", "tool_use", "stop_sequence"];

/** A reply ends with a stop reason and then `message_stop`. */
export async function read(
  events: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  draft: Draft,
): Promise<Ending | undefined> {
  const blocks = new Blocks(draft);
  let counts: Counts = {};
  let stop: Omit<Ending, "usage"> | undefined;
  let ended = false;

  for await (const event of events) {
    if (event.type === "message_start") counts = event.message.usage;
    if (event.type === "content_block_start") blocks.start(event.content_block);
    if (event.type === "content_block_delta") blocks.extend(event.delta);
    if (event.type === "content_block_stop") blocks.finish();
    if (event.type === "message_stop") ended = true;

    if (event.type === "message_delta") {
      counts = updated(counts, event.usage);
      stop = stopOf(event.delta) ?? stop;
    }
  }

  blocks.finish();
  return ended && stop ? { ...stop, usage: usage(counts) } : undefined;
}

/** Blocks arrive one after another, never interleaved. */
class Blocks {
  readonly #draft: Draft;
  #call: { id: string; name: string; spelling: string } | undefined;

  constructor(draft: Draft) {
    this.#draft = draft;
  }

  start(block: Anthropic.RawContentBlockStartEvent["content_block"]): void {
    this.finish();

    if (block.type === "text") this.#draft.write("text", block.text);
    if (block.type === "tool_use") this.#call = { id: block.id, name: block.name, spelling: "" };
    if (block.type === "redacted_thinking") {
      this.#draft.add({ type: "thinking", text: "", signature: block.data, redacted: true });
    }
  }

  extend(delta: Anthropic.RawContentBlockDelta): void {
    if (delta.type === "text_delta") this.#draft.write("text", delta.text);
    if (delta.type === "thinking_delta") this.#draft.write("thinking", delta.thinking);
    if (delta.type === "signature_delta") this.#draft.sign(delta.signature);
    if (delta.type === "input_json_delta" && this.#call) this.#call.spelling += delta.partial_json;
  }

  finish(): void {
    if (this.#call) this.#draft.add(spelledCall(this.#call.id, this.#call.name, this.#call.spelling));
    this.#call = undefined;
  }
}

function stopOf(delta: Anthropic.RawMessageDeltaEvent["delta"]): Omit<Ending, "usage"> | undefined {
  const reason = delta.stop_reason;

  if (!reason) return undefined;
  if (reason === "refusal") return { stop: "refused", reason: delta.stop_details?.explanation ?? reason };
  return { stop: COMPLETE.includes(reason) ? "complete" : "truncated", reason };
}

/** Counts are running totals, and a later event may leave some of them null. */
function updated(counts: Counts, later: Counts | undefined): Counts {
  return { ...counts, ...Object.fromEntries(Object.entries(later ?? {}).filter(([, count]) => count !== null)) };
}

function usage(counts: Counts): Usage {
  const { cache_read_input_tokens: cacheRead, cache_creation_input_tokens: cacheWrite } = counts;

  return usageOf({
    input: (counts.input_tokens ?? 0) + (cacheRead ?? 0) + (cacheWrite ?? 0),
    output: counts.output_tokens,
    cacheRead,
    cacheWrite,
    thinking: counts.output_tokens_details?.thinking_tokens,
  });
}
