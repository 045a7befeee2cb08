import type { Cancel } from "../../infra/clock/port.ts";
import type { Host } from "./host.ts";
import { TIMER_HORIZON } from "./runner.ts";

const INTERVAL = 500;

export interface Wake {
  stream: string;
  version: number;
  owner: string | undefined;
}

/** Built from commits without running a machine. It may lag, so it only nominates: the stream decides. */
export interface WakeIndex {
  dueBy(time: number): Promise<Wake[]>;
}

/** Finds, again and again, the actors that need this host: after a start, a death, or a long timer. */
export class Sweep {
  readonly #host: Host;
  readonly #index: WakeIndex;
  readonly #visit: (stream: string, version: number) => void;
  #cancel: Cancel | undefined;
  #isRunning = false;
  #isWantedAgain = false;

  constructor(host: Host, index: WakeIndex, visit: (stream: string, version: number) => void) {
    this.#host = host;
    this.#index = index;
    this.#visit = visit;
    host.draining.addEventListener("abort", () => this.#cancel?.());
  }

  keepGoing(): void {
    if (this.#cancel || this.#isRunning || this.#host.draining.aborted) return;
    this.#cancel = this.#host.clock.after(INTERVAL, () => this.soon(), { background: true });
  }

  soon(): void {
    this.#isWantedAgain = true;
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    this.#cancel?.();
    this.#cancel = undefined;

    while (this.#isWantedAgain && !this.#host.draining.aborted) {
      this.#isWantedAgain = false;
      await this.#nominate().catch((error) => this.#host.logger.warn({ error }, "a sweep failed"));
    }

    this.#isRunning = false;
    this.keepGoing();
  }

  async #nominate(): Promise<void> {
    const { clock, presence, drives } = this.#host;
    const due = (await this.#index.dueBy(clock.now() + TIMER_HORIZON)).filter(({ stream }) => drives(stream));

    const others = new Set(due.flatMap(({ owner }) => (owner && owner !== presence.host ? [owner] : [])));
    const atWork = new Set([...others].filter((other) => presence.check(other) === "alive"));

    for (const { stream, version, owner } of due) {
      if (owner === undefined || !atWork.has(owner)) this.#visit(stream, version);
    }
  }
}
