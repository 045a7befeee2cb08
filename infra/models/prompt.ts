import type { ModelRequest } from "../../commands/model.ts";
import { type Capabilities, callsOf, splitModel } from "../../events/model.ts";
import { callIds } from "./call-ids.ts";
import { type ToolNames, toolNames } from "./tool-names.ts";
import { type ToolSchema, toolSchema } from "./tool-schema.ts";
import { legalTurns, type Turn } from "./transcript.ts";

/** A request made portable, and cut down to what its provider can do. A renderer only has to spell it. */
export interface Prompt extends Pick<ModelRequest, "output" | "temperature" | "maxTokens" | "thinking"> {
  /** The model's own name, without its provider. */
  model: string;
  instructions?: string;
  turns: Turn[];
  tools: { name: string; description: string; input: ToolSchema }[];
  names: ToolNames;
}

export function promptFor(request: ModelRequest, capabilities: Capabilities, legalId: RegExp): Prompt {
  const { model, messages, tools } = request;
  const called = messages.flatMap((message) => (message.role === "assistant" ? callsOf(message.parts) : []));
  const names = toolNames([...tools.map((tool) => tool.name), ...called.map((call) => call.tool)]);
  const structured = tools.length > 0 ? capabilities.structuredOutputWithTools : capabilities.structuredOutput;

  return {
    model: splitModel(model).name,
    instructions: request.instructions.trim() ? request.instructions : undefined,
    turns: legalTurns(messages, { model, names, ids: callIds(legalId) }),
    tools: tools.map(({ name, description, input }) => ({
      name: names.portable(name),
      description,
      input: toolSchema(input),
    })),
    names,
    output: structured ? request.output : undefined,
    temperature: capabilities.temperature ? request.temperature : undefined,
    maxTokens: request.maxTokens,
    thinking: request.thinking,
  };
}
