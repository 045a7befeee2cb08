import { closed } from "../../commands/problem.ts";
import { isWithin, rootOf } from "../../events/address.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Log, Notice } from "../../infra/log/port.ts";

const EVERY_ROOT = "";

/** One follower's wait for news. What happens while it is busy is kept for its next call. */
export class Watch {
  readonly #clock: Clock;
  readonly #wakesOnEveryCommit: boolean;
  readonly #top: string | undefined;
  /** The actors below it whose last commits left them with work to do. */
  readonly #busy = new Set<string>();
  #hasNews = false;
  #mayBeAtRest = false;
  #error: unknown;
  #wake: (() => void) | undefined;

  constructor(clock: Clock, top: string | undefined, wakesOnEveryCommit: boolean) {
    this.#top = top;
    this.#clock = clock;
    this.#wakesOnEveryCommit = wakesOnEveryCommit;
  }

  /** Waits for news, for at most `patience`, and says whether the run may have come to rest. */
  async next(patience: number): Promise<boolean> {
    if (!this.#hasNews) {
      const cancel = this.#clock.after(patience, () => this.#notify(true));
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
      cancel();
    }

    this.throwIfFailed();
    const mayBeAtRest = this.#mayBeAtRest;
    this.#hasNews = this.#mayBeAtRest = false;
    return mayBeAtRest;
  }

  throwIfFailed(): void {
    if (this.#error !== undefined) throw this.#error;
  }

  /** A look at the views is costly, and a tree is not at rest while any of it is known to be busy. */
  hear({ stream, idle, erases }: Notice): void {
    if (idle) this.#busy.delete(stream);
    else if (this.#top !== undefined && isWithin(stream, this.#top)) this.#busy.add(stream);

    this.#notify(erases === true || (idle && (this.#busy.size === 0 || stream === this.#top)));
  }

  fail(error: unknown): void {
    this.#error ??= error;
    this.#notify(true);
  }

  #notify(mayBeAtRest: boolean): void {
    if (!mayBeAtRest && !this.#wakesOnEveryCommit) return;

    this.#hasNews = true;
    this.#mayBeAtRest ||= mayBeAtRest;
    this.#wake?.();
  }
}

/** Passes the log's notices, and the kernel's troubles, to those who follow the run that they concern. */
export class Lookout {
  readonly #clock: Clock;
  readonly #watches = new Map<string, Set<Watch>>();
  readonly #stopWatching: () => void;

  constructor(log: Log, clock: Clock) {
    this.#clock = clock;
    this.#stopWatching = log.watch((notice) => {
      for (const root of [rootOf(notice.stream), EVERY_ROOT]) {
        for (const watch of this.#watches.get(root) ?? []) watch.hear(notice);
      }
    });
  }

  /** Watches one stream's tree, or the whole log. Call `end` when done. An abort fails the watch. */
  watch(
    stream: string | undefined,
    options: { everyCommit: boolean; signal?: AbortSignal },
  ): { watch: Watch; end(): void } {
    const { everyCommit, signal } = options;
    const root = stream === undefined ? EVERY_ROOT : rootOf(stream);
    const watch = new Watch(this.#clock, stream, everyCommit);
    const watches = this.#watches.get(root) ?? new Set();
    this.#watches.set(root, watches.add(watch));

    const abort = (): void => watch.fail(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener("abort", abort);

    const end = (): void => {
      signal?.removeEventListener("abort", abort);
      if (watches.delete(watch) && watches.size === 0) this.#watches.delete(root);
    };
    return { watch, end };
  }

  fail(stream: string, error: unknown): void {
    for (const watch of this.#watches.get(rootOf(stream)) ?? []) watch.fail(error);
  }

  close(): void {
    this.#stopWatching();
    for (const watches of this.#watches.values()) for (const watch of watches) watch.fail(closed());
  }
}
