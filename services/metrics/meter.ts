// Measures the calls that runs make, and the kernel's commits. With no sink, it does nothing.
import { embeddingSubject } from "../../commands/embedding.ts";
import { type Outcome, UNKNOWN } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { providerSubject } from "../../commands/provider.ts";
import { toolSubject } from "../../commands/tool.ts";
import { type Bus, intercepted } from "../../infra/bus/port.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Append } from "../kernel/host.ts";
import type { Scrub } from "../kernel/plain.ts";
import type { Logger } from "../logging/logger.ts";
import type { Metric, MetricSinkOptions as Sink } from "../project/plugins/extensions.ts";
import type { Project } from "../project/project.ts";
import { ofCommit, ofEmbedding, ofModel, ofTool } from "./readings.ts";
import { Series } from "./series.ts";

type Reading = (request: never, outcome: Outcome, seconds: number) => Metric[];

const READINGS: [prefix: string, reading: Reading][] = [
  [toolSubject(""), ofTool],
  [providerSubject(""), ofModel],
  [embeddingSubject(""), ofEmbedding],
];

interface Parts {
  project: Project;
  clock: Clock;
  logger: Logger;
  scrub: Scrub;
}

export class Meter {
  readonly #parts: Parts;
  readonly #series: Series;
  /** The sinks that are not the project's, and so outlast a reload. */
  readonly #attached: Sink[] = [];
  #sinks: Sink[];

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#series = new Series(parts.scrub);
    this.#sinks = parts.project.sinks.all;
  }

  attach(sink: Sink): void {
    this.#attached.push(sink);
    this.#sinks = [...this.#sinks, sink];
  }

  /** The same bus, with its calls to tools and models measured. */
  around(bus: Bus): Bus {
    return intercepted(bus, (subject, request, options) => {
      const reading = this.#sinks.length > 0 && READINGS.find(([prefix]) => subject.startsWith(prefix))?.[1];
      return reading && this.#measure(request, () => bus.request(subject, request, options), reading);
    });
  }

  observe(append: Append): void {
    if (this.#sinks.length > 0) this.#record(() => ofCommit(append));
  }

  /** Takes up the project's sinks as they are now, and closes those that have gone. */
  async refresh(sinks = [...this.#parts.project.sinks.all, ...this.#attached]): Promise<void> {
    const gone = this.#sinks.filter((sink) => !sinks.includes(sink));

    this.#sinks = sinks;
    await Promise.all(gone.map((sink) => this.#ask(sink, () => sink.close?.())));
  }

  close(): Promise<void> {
    return this.refresh([]);
  }

  async #measure(request: unknown, send: () => Promise<Outcome>, reading: Reading): Promise<Outcome> {
    const { clock } = this.#parts;
    const startedAt = clock.now();
    const record = (outcome: Outcome): void =>
      this.#record(() => reading(request as never, outcome, Math.max(0, clock.now() - startedAt) / 1000));

    const outcome = await send().catch((error: unknown) => {
      // After a `Problem`, the call was not made.
      if (!(error instanceof Problem)) record(UNKNOWN);
      throw error;
    });

    record(outcome);
    return outcome;
  }

  /** A user's actor can send anything as a call, and that must fail no differently for being measured. */
  #record(read: () => Metric[]): void {
    try {
      for (const given of read()) {
        const metric = this.#series.bounded(given);
        for (const sink of this.#sinks) void this.#ask(sink, () => sink.record(metric));
      }
    } catch (error) {
      this.#parts.logger.debug({ error }, "something could not be measured");
    }
  }

  async #ask({ name }: Sink, work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.#parts.logger.warn({ sink: name, error }, "a metric sink failed");
    }
  }
}
