// Troupe's work in the words of OpenTelemetry's conventions for generative AI.
import type { Embedded, EmbeddingRequest } from "../../commands/embedding.ts";
import type { Call, Outcome } from "../../commands/letter.ts";
import type { ModelAnswer, ModelCall } from "../../commands/model.ts";
import type { ToolRequest } from "../../commands/tool.ts";
import { idOf } from "../../events/address.ts";
import type { Failure } from "../../events/failure.ts";
import { type Reply, splitModel } from "../../events/model.ts";
import { RUN_KINDS } from "../../events/run.ts";
import type { Attributes, Span } from "../../infra/traces/port.ts";
import type { Life } from "../metrics/life.ts";
import { type Content, contentOfChat, finishReasonOf } from "./content.ts";

export interface Operation extends Pick<Span, "name" | "kind" | "attributes"> {
  error?: Failure;
  /** Worked out only if the user has asked for it. */
  content?(): Content;
}

/** The others go by the same name in the conventions, or have none there. */
const PROVIDERS = new Map([
  ["gemini", "gcp.gemini"],
  ["mistral", "mistral_ai"],
]);

export function ofActor(kind: string, stream: string, { name, status, error }: Life): Operation {
  const attributes = { "troupe.kind": kind, "troupe.status": status };
  const ended = { kind: "internal" as const, error: status === "cancelled" ? undefined : error };

  if (kind === "agent") {
    const agent = { "gen_ai.agent.name": name, "gen_ai.agent.id": idOf(stream) };
    return { ...ended, ...named("invoke_agent", name, { ...attributes, ...agent }) };
  }

  if (!RUN_KINDS.includes(kind)) return { ...ended, name: kind, attributes };
  return { ...ended, ...named("invoke_workflow", name, { ...attributes, "gen_ai.workflow.name": name }) };
}

/** A call that the budget stopped never reached a model. */
export function ofChat({ input: { request } }: Call<ModelCall>, outcome: Outcome): Operation | undefined {
  const answer = outcome.status === "done" ? (outcome.value as ModelAnswer) : undefined;
  if (answer && "shortfall" in answer) return undefined;

  return {
    ...ofModel("chat", request.model, {
      "gen_ai.agent.name": request.agent,
      "gen_ai.request.temperature": request.temperature,
      "gen_ai.request.max_tokens": request.maxTokens,
      "gen_ai.output.type": request.output && "json",
      ...(answer && ofReply(answer)),
    }),
    error: errorIn(outcome),
    content: () => contentOfChat(request, answer),
  };
}

export function ofEmbeddings({ model, dimensions }: EmbeddingRequest, outcome: Outcome): Operation {
  const made = outcome.status === "done" ? (outcome.value as unknown as Embedded) : undefined;

  return {
    ...ofModel("embeddings", model, {
      "gen_ai.embeddings.dimension.count": dimensions,
      "gen_ai.usage.input_tokens": made?.tokens,
      "troupe.cost": made?.cost ?? undefined,
    }),
    error: errorIn(outcome),
  };
}

export function ofTool({ input: request, key }: Call<ToolRequest>, outcome: Outcome): Operation | undefined {
  const { action, tool, input, caller, undoes } = request;
  if (action !== "run") return undefined;

  return {
    ...named("execute_tool", tool, {
      "gen_ai.tool.name": tool,
      "gen_ai.tool.type": "function",
      "gen_ai.tool.call.id": key,
      "gen_ai.agent.name": caller?.agent,
      "troupe.undoes": undoes?.run,
    }),
    kind: "internal",
    error: errorIn(outcome),
    content: () => ({
      "gen_ai.tool.call.arguments": input,
      "gen_ai.tool.call.result": outcome.status === "done" ? outcome.value : undefined,
    }),
  };
}

function ofModel(operation: string, model: string, attributes: Attributes): Operation {
  const { provider, name } = splitModel(model);
  const about = { "gen_ai.provider.name": PROVIDERS.get(provider) ?? provider, "gen_ai.request.model": name };

  return { ...named(operation, name, { ...about, ...attributes }), kind: "client" };
}

function ofReply(reply: Reply): Attributes {
  const { usage, cost, isCached } = reply;

  return {
    "gen_ai.response.finish_reasons": [finishReasonOf(reply)],
    "gen_ai.usage.input_tokens": usage.input,
    "gen_ai.usage.output_tokens": usage.output,
    "gen_ai.usage.cache_read.input_tokens": usage.cacheRead,
    "gen_ai.usage.cache_creation.input_tokens": usage.cacheWrite,
    "gen_ai.usage.reasoning.output_tokens": usage.thinking,
    "troupe.cost": cost ?? undefined,
    "troupe.cached": isCached,
  };
}

function named(operation: string, subject: string, attributes: Attributes): Pick<Span, "name" | "attributes"> {
  return { name: `${operation} ${subject}`, attributes: { "gen_ai.operation.name": operation, ...attributes } };
}

function errorIn(outcome: Outcome): Failure | undefined {
  if (outcome.status === "unknown") return { code: "unknown", message: "It may or may not have happened." };
  return outcome.status === "failed" ? outcome.error : undefined;
}
