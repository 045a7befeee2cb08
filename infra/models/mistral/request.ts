import type { ChatCompletionStreamRequest, ContentChunk } from "@mistralai/mistralai/models/components";
import { dataUrl } from "../data-url.ts";
import { reduceSchema } from "../output-schema.ts";
import type { Prompt } from "../prompt.ts";
import { type AssistantTurn, markedText, type Result, type Turn, type TurnPart, type UserTurn } from "../transcript.ts";

type Message = ChatCompletionStreamRequest["messages"][number];

/** Some models refuse a user message directly after a result. */
const BRIDGE: Message = { role: "assistant", content: "I have the results." };

/** Field names are the SDK's, in camel case: it drops any other without a word. */
export function render(prompt: Prompt): ChatCompletionStreamRequest {
  const { model, instructions, turns } = prompt;
  const system: Message[] = instructions ? [{ role: "system", content: instructions }] : [];
  const tools = prompt.tools.map(({ name, description, input }) => ({
    type: "function" as const,
    function: { name, description, parameters: input },
  }));

  return {
    model,
    messages: [...system, ...turns.flatMap((turn, at) => messages(turn, turns[at - 1]))],
    tools: tools.length > 0 ? tools : undefined,
    responseFormat: responseFormat(prompt),
    temperature: prompt.temperature,
    maxTokens: prompt.maxTokens,
    promptCacheKey: prompt.cacheKey,
    // Magistral always thinks. For the other models thinking is a switch, and "high" is on.
    reasoningEffort: prompt.thinking && !model.startsWith("magistral") ? "high" : undefined,
  };
}

function responseFormat({ output, envelope }: Prompt): ChatCompletionStreamRequest["responseFormat"] {
  const closed = reduceSchema(output, { closed: true, bounds: [] })?.schema;
  const schemaDefinition = closed ?? envelope;
  if (!schemaDefinition) return undefined;

  return { type: "json_schema", jsonSchema: { name: "reply", schemaDefinition, strict: closed !== undefined } };
}

function messages(turn: Turn, before: Turn | undefined): Message[] {
  if (turn.role === "assistant") return [assistant(turn)];
  if (turn.role === "tool") return turn.results.map(result);

  return before?.role === "tool" ? [BRIDGE, user(turn)] : [user(turn)];
}

function user({ text, images }: UserTurn): Message {
  if (!images) return { role: "user", content: text };

  const shown = images.map((image): ContentChunk => ({ type: "image_url", imageUrl: { url: dataUrl(image) } }));
  return { role: "user", content: [...shown, { type: "text", text }] };
}

function assistant({ parts }: AssistantTurn): Message {
  const thinks = parts.some((part) => part.type === "thinking");
  const text = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  const toolCalls = parts
    .filter((part) => part.type === "call")
    .map(({ id, tool, input }, index) => ({ id, index, function: { name: tool, arguments: JSON.stringify(input) } }));

  return {
    role: "assistant",
    content: thinks ? parts.flatMap(chunks) : text,
    toolCalls: toolCalls.length > 0 ? toolCalls : undefined,
  };
}

function chunks(part: TurnPart): ContentChunk[] {
  if (part.type === "call") return [];

  const text = { type: "text" as const, text: part.text };
  return [part.type === "text" ? text : { type: "thinking", thinking: [text], signature: part.signature }];
}

function result(each: Result): Message {
  return { role: "tool", toolCallId: each.call.id, name: each.call.tool, content: markedText(each) };
}
