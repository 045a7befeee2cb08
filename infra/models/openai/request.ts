import type OpenAI from "openai";
import { dataUrl } from "../data-url.ts";
import { reduceSchema } from "../output-schema.ts";
import type { Prompt } from "../prompt.ts";
import { type AssistantTurn, markedText, type Turn, type UserTurn } from "../transcript.ts";

type Message = OpenAI.ChatCompletionMessageParam;

/** OpenAI's reasoning models refuse `temperature` and `max_tokens`, also behind a proxy. */
const REASONING = /^(gpt-[5-9]|o\d)/;
/** Its older ones refuse `reasoning_effort`. */
const OLDER = /^gpt-[34]/;

export function render(prompt: Prompt, server: "openai" | "compatible"): OpenAI.ChatCompletionCreateParamsStreaming {
  const { model, instructions } = prompt;
  const system: Message[] = instructions ? [{ role: "system", content: instructions }] : [];
  const tools = prompt.tools.map(({ name, description, input }) => ({
    type: "function" as const,
    function: { name, description, parameters: input },
  }));

  // Local servers may ignore the newer name, and then write without limit.
  const limit = server === "openai" || REASONING.test(model) ? "max_completion_tokens" : "max_tokens";

  return {
    model,
    stream: true,
    stream_options: { include_usage: true },
    messages: [...system, ...prompt.turns.flatMap(messages)],
    tools: tools.length > 0 ? tools : undefined,
    response_format: responseFormat(prompt),
    temperature: REASONING.test(model) ? undefined : prompt.temperature,
    reasoning_effort: OLDER.test(model) ? undefined : prompt.thinking,
    [limit]: prompt.maxTokens,
    // Other servers cache without a key, and strict ones refuse the field.
    prompt_cache_key: server === "openai" ? prompt.cacheKey : undefined,
  };
}

/** The root must be an object, and strict mode allows no optional property and no open object. */
function responseFormat({ output, envelope }: Prompt): OpenAI.ResponseFormatJSONSchema | undefined {
  const reduced = reduceSchema(output, { closed: true, bounds: [] });
  const schema = reduced?.schema ?? envelope;
  if (schema?.type !== "object") return undefined;

  return { type: "json_schema", json_schema: { name: "reply", schema, strict: reduced?.optional === 0 } };
}

function messages(turn: Turn): Message[] {
  if (turn.role === "user") return [user(turn)];
  if (turn.role === "assistant") return [assistant(turn)];

  return turn.results.map((result) => ({ role: "tool", tool_call_id: result.call.id, content: markedText(result) }));
}

/** Plain text where that will do, since a server without vision may take nothing else. */
function user({ text, images }: UserTurn): Message {
  if (!images) return { role: "user", content: text };

  const shown = images.map((image) => ({ type: "image_url" as const, image_url: { url: dataUrl(image) } }));
  return { role: "user", content: [...shown, { type: "text", text }] };
}

/** Thinking is left out: the format has no field for it, and strict servers refuse those of others. */
function assistant({ parts }: AssistantTurn): Message {
  const content = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  const calls = parts
    .filter((part) => part.type === "call")
    .map(({ id, tool, input }) => ({
      id,
      type: "function" as const,
      function: { name: tool, arguments: JSON.stringify(input) },
    }));

  return { role: "assistant", content, tool_calls: calls.length > 0 ? calls : undefined };
}
