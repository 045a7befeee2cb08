import type { Clock } from "../../infra/clock/port.ts";
import { orElse } from "../../infra/clock/port.ts";
import type { Collector, Exporter, OpenExporter, Span } from "../../infra/traces/port.ts";
import type { Logger } from "../logging/logger.ts";

/** How long a process that is closing waits for its last spans to be taken. */
const LAST_WAIT = 2000;

interface Parts {
  clock: Clock;
  logger: Logger;
}

/** Sends spans off the path of a run. The exporter is loaded for the first, so a command that makes none pays nothing. */
export class Outbox {
  readonly #parts: Parts;
  readonly #open: () => Promise<Exporter>;
  #exporter: Promise<Exporter> | undefined;
  #isFailing = false;

  constructor(collector: Collector, open: OpenExporter, parts: Parts) {
    this.#parts = parts;
    this.#open = () => open(collector, (error) => this.#note(error));
  }

  send(span: Span): void {
    this.#exporter ??= this.#open();
    this.#exporter.then((exporter) => exporter.send(span)).catch((error) => this.#note(error));
  }

  async close(): Promise<void> {
    const exporter = await this.#exporter?.catch(() => undefined);
    if (!exporter) return;

    const isLate = await orElse(
      this.#parts.clock,
      LAST_WAIT,
      exporter.close().then(() => false),
      true,
    );
    if (isLate) this.#note(new Error("The collector had not taken the last of them when this process closed."));
  }

  /** One warning for each outage. */
  #note(error: unknown): void {
    if (error && !this.#isFailing) this.#parts.logger.warn({ error }, "spans were not exported");
    this.#isFailing = Boolean(error);
  }
}
