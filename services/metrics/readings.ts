// What the meter makes of a call or a commit.
import type { Embedded, EmbeddingRequest } from "../../commands/embedding.ts";
import type { Call, Outcome } from "../../commands/letter.ts";
import type { ModelAnswer, ModelCall } from "../../commands/model.ts";
import type { ToolRequest } from "../../commands/tool.ts";
import { splitModel } from "../../events/model.ts";
import { RUN_KINDS } from "../../events/run.ts";
import type { Append } from "../kernel/host.ts";
import type { Metric } from "../project/plugins/extensions.ts";
import { lifeEndedBy } from "./life.ts";

type Labels = Metric["labels"];

export function ofTool({ input }: Call<ToolRequest>, outcome: Outcome, seconds: number): Metric[] {
  if (input.action !== "run") return [];

  const labels = { tool: input.tool, agent: input.caller?.agent ?? "" };
  return [timed("tool_call_seconds", seconds, labels, outcome), ...failure("tool_failures", labels, outcome)];
}

export function ofModel({ input: { request } }: Call<ModelCall>, outcome: Outcome, seconds: number): Metric[] {
  const labels = { provider: splitModel(request.model).provider, model: request.model, agent: request.agent };
  const answer = outcome.status === "done" ? (outcome.value as ModelAnswer) : undefined;
  if (answer && "shortfall" in answer) return [];

  const time = timed("model_call_seconds", seconds, labels, outcome);
  if (!answer) return [time, ...failure("model_failures", labels, outcome)];

  return [
    time,
    { name: "model_input_tokens", value: answer.usage.input, labels },
    { name: "model_output_tokens", value: answer.usage.output, labels },
    ...priced("model_cost_dollars", answer.cost, labels),
  ];
}

export function ofEmbedding({ model }: EmbeddingRequest, outcome: Outcome, seconds: number): Metric[] {
  const labels = { provider: splitModel(model).provider, model };
  const time = timed("embedding_call_seconds", seconds, labels, outcome);
  if (outcome.status !== "done") return [time];

  const { tokens, cost } = outcome.value as unknown as Embedded;
  return [time, { name: "embedding_tokens", value: tokens, labels }, ...priced("embedding_cost_dollars", cost, labels)];
}

export function ofCommit(append: Append): Metric[] {
  const { kind } = append.commit;
  const labels = { kind };
  if (!append.after) return [{ name: "commit_conflicts", value: 1, labels }];

  const metrics = [
    { name: "commit_decide_seconds", value: append.deciding / 1000, labels },
    { name: "commit_append_seconds", value: append.appending / 1000, labels },
  ];

  const life = RUN_KINDS.includes(kind) ? lifeEndedBy(append) : undefined;
  if (!life) return metrics;

  const { name, status, startedAt, endedAt } = life;
  return [...metrics, { name: "run_seconds", value: (endedAt - startedAt) / 1000, labels: { kind, name, status } }];
}

function timed(name: string, value: number, labels: Labels, { status }: Outcome): Metric {
  return { name, value, labels: { ...labels, status } };
}

function failure(name: string, labels: Labels, outcome: Outcome): Metric[] {
  return outcome.status === "failed" ? [{ name, value: 1, labels: { ...labels, code: outcome.error.code } }] : [];
}

function priced(name: string, cost: number | null, labels: Labels): Metric[] {
  return cost === null ? [] : [{ name, value: cost, labels }];
}
