import type { Cancel } from "../../infra/clock/port.ts";
import type { Host } from "./host.ts";
import { TIMER_HORIZON } from "./runner.ts";

const INTERVAL = 500;
/** Actors that this host cannot start are looked at in turn, since a timer or a cancel may still move them. */
const MOST_BLOCKED = 25;

export interface Wake {
  stream: string;
  kind: string;
  version: number;
  owner: string | undefined;
  needs: string[];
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
  #turn = 0;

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
    const all = await this.#index.dueBy(clock.now() + TIMER_HORIZON);
    const due = all.filter(({ stream, kind }) => drives(stream, kind));

    const others = new Set(due.flatMap(({ owner }) => (owner && owner !== presence.host ? [owner] : [])));
    const atWork = new Set([...others].filter((other) => presence.check(other) === "alive"));
    const blocked: Wake[] = [];

    for (const wake of due) {
      if (wake.owner !== undefined && atWork.has(wake.owner)) continue;
      if (this.#isBlocked(wake)) blocked.push(wake);
      else this.#visit(wake.stream, wake.version);
    }

    if (this.#turn >= blocked.length) this.#turn = 0;
    for (const { stream, version } of blocked.slice(this.#turn, this.#turn + MOST_BLOCKED))
      this.#visit(stream, version);
    this.#turn += MOST_BLOCKED;
  }

  #isBlocked({ stream, needs }: Wake): boolean {
    const { bus, slots } = this.#host;
    return slots.isWaiting(stream) || (needs.length > 0 && !needs.some((subject) => bus.isServed(subject)));
  }
}
