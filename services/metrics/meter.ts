// Measures the calls that runs make. With no sink, it does nothing.
import type { Call, Outcome } from "../../commands/letter.ts";
import type { ModelAnswer, ModelCall } from "../../commands/model.ts";
import { providerSubject } from "../../commands/provider.ts";
import { type ToolRequest, toolSubject } from "../../commands/tool.ts";
import { type Bus, intercepted, type RequestOptions } from "../../infra/bus/port.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Logger } from "../logging/logger.ts";
import type { Metric, MetricSink } from "../project/extensions.ts";
import type { Project } from "../project/project.ts";

const [TOOLS, PROVIDERS] = [toolSubject(""), providerSubject("")];

interface Parts {
  project: Project;
  clock: Clock;
  logger: Logger;
}

export class Meter {
  readonly #parts: Parts;
  #sinks: MetricSink[];

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#sinks = parts.project.sinks.all;
  }

  /** The same bus, with its calls to tools and models measured. */
  around(bus: Bus): Bus {
    return intercepted(bus, (subject, request, options) => {
      const describe = subject.startsWith(TOOLS) ? ofTool : subject.startsWith(PROVIDERS) && ofModel;
      return this.#sinks.length > 0 && describe && this.#measure(bus, subject, request, options, describe);
    });
  }

  /** Takes up the project's sinks as they are now, and closes those that have gone. */
  async refresh(sinks = this.#parts.project.sinks.all): Promise<void> {
    const gone = this.#sinks.filter((sink) => !sinks.includes(sink));

    this.#sinks = sinks;
    await Promise.all(gone.map((sink) => this.#ask(sink, () => sink.close?.())));
  }

  close(): Promise<void> {
    return this.refresh([]);
  }

  async #measure(
    bus: Bus,
    subject: string,
    request: unknown,
    options: RequestOptions | undefined,
    describe: (call: never, outcome: Outcome, seconds: number) => Metric[],
  ): Promise<Outcome> {
    const { clock } = this.#parts;
    const startedAt = clock.now();
    const outcome = await bus.request<Outcome>(subject, request, options);

    for (const metric of describe(request as never, outcome, (clock.now() - startedAt) / 1000)) {
      for (const sink of this.#sinks) void this.#ask(sink, () => sink.record(metric));
    }
    return outcome;
  }

  async #ask({ name }: MetricSink, work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#parts.logger.warn({ sink: name, error }, "a metric sink failed");
    }
  }
}

function ofTool({ input: { action, tool, caller } }: Call<ToolRequest>, { status }: Outcome, value: number): Metric[] {
  if (action !== "run") return [];
  return [{ name: "tool_call_seconds", value, labels: { tool, agent: caller?.agent ?? "", status } }];
}

function ofModel({ input: { request } }: Call<ModelCall>, outcome: Outcome, seconds: number): Metric[] {
  const labels = { model: request.model, agent: request.agent };
  const answer = outcome.status === "done" ? (outcome.value as ModelAnswer) : undefined;
  if (answer && "shortfall" in answer) return [];

  const time = { name: "model_call_seconds", value: seconds, labels: { ...labels, status: outcome.status } };
  if (!answer) return [time];

  return [
    time,
    { name: "model_input_tokens", value: answer.usage.input, labels },
    { name: "model_output_tokens", value: answer.usage.output, labels },
    ...(answer.cost === null ? [] : [{ name: "model_cost_dollars", value: answer.cost, labels }]),
  ];
}
