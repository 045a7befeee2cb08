import type Anthropic from "@anthropic-ai/sdk";
import type { Image } from "../../../events/model.ts";
import { reduceSchema } from "../output-schema.ts";
import type { Prompt } from "../prompt.ts";
import type { Result, Turn, TurnPart } from "../transcript.ts";
import { cached } from "./cache.ts";

/** The service has no default, and every current model can write this much. */
const MAX_TOKENS = 32_000;

/** Models up to 4.5 think within a budget. Later ones take an effort, and some refuse a budget. */
const BUDGETED = /^claude-(3|[a-z]+-4(-[015])?(-\d{8})?$)/;
const BUDGETS = { low: 2048, medium: 8192, high: 16_384 };
const LEAST_BUDGET = 1024;

const MOST_OPTIONAL = 24;
const MOST_UNIONS = 16;

export function render(prompt: Prompt): Anthropic.MessageCreateParamsStreaming {
  return prompt.cacheKey ? cached(request(prompt)) : request(prompt);
}

function request(prompt: Prompt): Anthropic.MessageCreateParamsStreaming {
  const maxTokens = prompt.maxTokens ?? MAX_TOKENS;
  const budgeted = BUDGETED.test(prompt.model);
  const effort = budgeted ? undefined : prompt.thinking;
  const format = outputFormat(prompt);
  const tools = prompt.tools.map(({ name, description, input }) => ({ name, description, input_schema: input }));

  return {
    model: prompt.model,
    stream: true,
    max_tokens: maxTokens,
    system: prompt.instructions ? [{ type: "text", text: prompt.instructions }] : undefined,
    messages: messages(prompt.turns),
    tools: tools.length > 0 ? tools : undefined,
    thinking: budgeted ? budget(prompt, maxTokens) : effort && { type: "adaptive", display: "summarized" },
    output_config: (effort || format) && { effort, format },
  };
}

function outputFormat({ output }: Prompt): Anthropic.JSONOutputFormat | undefined {
  const reduced = reduceSchema(output, { closed: true, bounds: [] });
  if (!reduced || reduced.optional > MOST_OPTIONAL || reduced.unions > MOST_UNIONS) return undefined;

  return { type: "json_schema", schema: reduced.schema };
}

function budget({ thinking, turns }: Prompt, maxTokens: number): Anthropic.ThinkingConfigParam | undefined {
  const tokens = thinking ? Math.min(BUDGETS[thinking], Math.floor(maxTokens / 2)) : 0;
  return tokens >= LEAST_BUDGET && mayThink(turns) ? { type: "enabled", budget_tokens: tokens } : undefined;
}

/** Budgeted thinking cannot start in the middle of a run of tool calls, such as one that another model began. */
function mayThink(turns: Turn[]): boolean {
  const asked = turns.findLastIndex((turn, at) => turn.role === "user" && turns[at - 1]?.role !== "tool");
  const opening = turns[asked + 1];

  return opening?.role !== "assistant" || opening.parts[0]?.type === "thinking";
}

function messages(turns: Turn[]): Anthropic.MessageParam[] {
  const rendered: { role: "user" | "assistant"; content: Anthropic.ContentBlockParam[] }[] = [];

  for (const turn of turns) {
    const role = turn.role === "assistant" ? "assistant" : "user";
    const last = rendered.at(-1);

    // Results go in a user message, so what the user says next joins them there.
    if (last?.role === role) last.content.push(...content(turn));
    else rendered.push({ role, content: content(turn) });
  }

  return rendered;
}

function content(turn: Turn): Anthropic.ContentBlockParam[] {
  if (turn.role === "user") return [...(turn.images ?? []).map(imageBlock), { type: "text", text: turn.text }];
  return turn.role === "tool" ? turn.results.map(resultBlock) : turn.parts.flatMap(blocks);
}

function imageBlock({ type, data }: Image): Anthropic.ImageBlockParam {
  return { type: "image", source: { type: "base64", media_type: type, data } };
}

function resultBlock({ call, text, failed }: Result): Anthropic.ToolResultBlockParam {
  return { type: "tool_result", tool_use_id: call.id, content: text, is_error: failed };
}

function blocks(part: TurnPart): Anthropic.ContentBlockParam[] {
  if (part.type === "text") return [{ type: "text", text: part.text }];
  if (part.type === "call") return [{ type: "tool_use", id: part.id, name: part.tool, input: part.input }];

  // Thinking that was cut short never got its signature, and would be refused.
  if (!part.signature) return [];
  if (part.redacted) return [{ type: "redacted_thinking", data: part.signature }];
  return [{ type: "thinking", thinking: part.text, signature: part.signature }];
}
