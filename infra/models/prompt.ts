import { createHash } from "node:crypto";
import type { ModelRequest } from "../../commands/model.ts";
import type { JsonObject } from "../../events/json.ts";
import { type Capabilities, callsOf, splitModel } from "../../events/model.ts";
import { callIds } from "./call-ids.ts";
import { type ToolNames, toolNames } from "./tool-names.ts";
import { type ToolSchema, toolSchema } from "./tool-schema.ts";
import { legalTurns, type Turn } from "./transcript.ts";
import { wholeObject } from "./whole-characters.ts";

/** A request made portable, and cut down to what its provider can do. A renderer only has to spell it. */
export interface Prompt extends Pick<ModelRequest, "output" | "temperature" | "maxTokens" | "thinking"> {
  /** The model's own name, without its provider. */
  model: string;
  instructions?: string;
  turns: Turn[];
  tools: { name: string; description: string; input: ToolSchema }[];
  names: ToolNames;
  /** Set if the prompt should be cached. It is the same throughout a conversation. */
  cacheKey?: string;
  /** The schema of a reply that holds its calls as JSON. It may have open objects, but needs no other reducing. */
  envelope?: JsonObject;
}

export function nativePrompt(request: ModelRequest, capabilities: Capabilities, legalId: RegExp): Prompt {
  const { model, messages, tools } = request;
  const called = messages.flatMap((message) => (message.role === "assistant" ? callsOf(message.parts) : []));
  const names = toolNames([...tools.map((tool) => tool.name), ...called.map((call) => call.tool)]);
  const structured = tools.length > 0 ? capabilities.structuredOutputWithTools : capabilities.structuredOutput;

  return {
    model: splitModel(model).name,
    instructions: request.instructions.trim() ? request.instructions.toWellFormed() : undefined,
    turns: legalTurns(messages, { model, names, ids: callIds(legalId) }),
    tools: tools.map(({ name, description, input }) => ({
      name: names.portable(name),
      description: description.toWellFormed(),
      input: toolSchema(wholeObject(input)),
    })),
    names,
    output: structured ? request.output : undefined,
    temperature: capabilities.temperature ? request.temperature : undefined,
    maxTokens: request.maxTokens,
    thinking: request.thinking,
    cacheKey: request.conversation === undefined ? undefined : cacheKey(request.conversation),
  };
}

/** OpenAI takes at most 64 characters, and no service needs to know what a conversation is called. */
function cacheKey(conversation: string): string {
  return createHash("sha256").update(conversation).digest("hex").slice(0, 32);
}
