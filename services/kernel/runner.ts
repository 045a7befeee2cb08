import { type Call, failed, type Outcome } from "../../commands/letter.ts";
import { isProblem } from "../../commands/problem.ts";
import type { RequestOptions } from "../../infra/bus/port.ts";
import { type Cancel, sleep } from "../../infra/clock/port.ts";
import { deliver, idempotencyKey, isHeldBack } from "./deliveries.ts";
import { backoff, type Host } from "./host.ts";
import type { Image } from "./image.ts";
import type { News } from "./inputs.ts";
import { isLate, stillStands } from "./lateness.ts";
import { type Entry, entriesIn, entryOf, isCall, nextTimer } from "./ledger.ts";

/** A timer further off than this is left to the sweep, so that its actor can leave memory. */
export const TIMER_HORIZON = 2000;

interface Attempt {
  entry: Entry;
  /** Gone once the call has returned. */
  controller: AbortController | undefined;
  /** Tells another host that its reply is on disk. Until then, it would post the reply itself. */
  release?: () => void;
}

interface Inbox {
  /** Resolves once the news is committed, or found to be stale. */
  post(news: News): Promise<unknown>;
  /** Asks for another look at the actor. */
  poke(): void;
  /** The last call in flight has ended, or the last work of any sort. */
  rested(): void;
}

/** Carries out one actor's effects on this host, and posts what became of them. */
export class Runner {
  readonly #host: Host;
  readonly #inbox: Inbox;
  /** By key. A deposed attempt may still be running beside a later one. */
  readonly #attempts = new Map<string, Set<Attempt>>();
  readonly #deliveries = new Set<Entry>();
  #timer: { at: number; cancel: Cancel } | undefined;
  #seen: Image | undefined;

  constructor(host: Host, inbox: Inbox) {
    this.#host = host;
    this.#inbox = inbox;
  }

  get hasCalls(): boolean {
    return this.#attempts.size > 0;
  }

  get inFlight(): number {
    return this.#attempts.size + this.#deliveries.size;
  }

  get isIdle(): boolean {
    return !this.hasCalls && this.#deliveries.size === 0 && !this.#timer;
  }

  /** Brings the work in flight into line with a committed image. `started` must come from this host's commit. */
  follow(image: Image, started: readonly string[]): void {
    this.#abortUnwanted(image);
    for (const key of started) void this.#call(image, key);

    const isDriving = this.#host.drives(image.stream, image.actor.kind) && !image.quarantine && !image.defect;
    this.#arm(isDriving ? nextTimer(image.ledger) : undefined);
    if (!isDriving) return;

    for (const entry of entriesIn(image.ledger.pending)) {
      if (!isCall(entry) && !this.#deliveries.has(entry) && !isHeldBack(image, entry)) void this.#deliver(image, entry);
    }
  }

  dropTimer(): void {
    this.#arm(undefined);
  }

  /** Gives up what another host can do again. Unsafe calls run on to their end. */
  giveUp(): void {
    for (const attempts of this.#attempts.values()) {
      for (const { entry, controller } of attempts) if (entry.type === "safe") controller?.abort();
    }
  }

  /** For an actor that is gone. No result can be recorded, so unsafe calls are signalled too. */
  abortAll(): void {
    this.#seen = undefined;
    this.dropTimer();
    for (const attempts of this.#attempts.values()) for (const { controller } of attempts) controller?.abort();
  }

  #abortUnwanted(image: Image): void {
    const before = this.#seen?.ledger;
    this.#seen = image;
    if (!before || !this.hasCalls) return;

    const { running, pending, parked } = image.ledger;
    const changed = running
      .changedSince(before.running)
      .concat(pending.changedSince(before.pending), parked.changedSince(before.parked));

    for (const key of changed) {
      const now = entryOf(image.ledger, key);
      for (const { entry, controller } of this.#attempts.get(key) ?? []) {
        if (now?.opened !== entry.opened || now.stopped) controller?.abort();
      }
    }
  }

  async #call(image: Image, key: string): Promise<void> {
    const entry = image.ledger.running.get(key);
    if (!entry) return;

    const controller = new AbortController();
    const attempt: Attempt = { entry, controller };
    const attempts = this.#attempts.get(key) ?? new Set();
    this.#attempts.set(key, attempts.add(attempt));

    const onHeld = (release: () => void): void => {
      attempt.release = release;
    };

    const isUnsafe = entry.type === "unsafe";
    const news = await this.#attempt(image, entry, { signal: controller.signal, isUnsafe, onHeld });
    // It still counts while its result is being posted, or the call would look like an orphan.
    attempt.controller = undefined;
    if (await this.#post(image, news)) attempt.release?.();

    attempts.delete(attempt);
    if (attempts.size === 0) this.#attempts.delete(key);
    if (!this.hasCalls && this.#seen?.ledger.running.size) this.#inbox.poke();
    if (!this.hasCalls) this.#inbox.rested();
  }

  async #attempt(image: Image, entry: Entry, options: RequestOptions): Promise<News> {
    const { key, opened, attempt, type } = entry;
    const { draining, clock, logger } = this.#host;
    const isGivenUp = (): boolean => draining.aborted && type === "safe";

    try {
      const isOvertaken = isLate(this.#host, entry) && !(await stillStands(this.#host, image, entry));
      const outcome = isGivenUp() || isOvertaken ? undefined : await this.#request(image, entry, options);
      if (outcome && (outcome.status === "done" || !isGivenUp())) {
        return { type: "result", key, opened, attempt, outcome };
      }
      return { type: "released", key, opened, attempt };
    } catch (error) {
      // The bus will never carry it.
      if (isProblem(error, "invalid")) {
        return { type: "result", key, opened, attempt, outcome: failed(error.code, error.message) };
      }

      logger.warn({ stream: image.stream, effect: key, error }, "a call got no answer");
      await sleep(clock, backoff(attempt), draining);
      return { type: isProblem(error, "unavailable") ? "released" : "lost", key, opened, attempt };
    }
  }

  #request(image: Image, { key, opened, attempt }: Entry, options: RequestOptions): Promise<Outcome> {
    const effect = image.wanted.effects.get(key);
    if (effect?.type !== "call") throw new Error(`"${key}" is not a call`);

    const call: Call<unknown> = {
      input: effect.input(),
      key: idempotencyKey(image, effect.identity ?? `${key}@${opened}`),
      log: this.#host.log.id,
      stream: image.stream,
      kind: image.actor.kind,
      subject: image.origin.subject,
      fork: image.origin.fork,
      effect: key,
      opened,
      attempt,
      repeat: effect.repeat,
    };
    return this.#host.bus.request<Outcome>(effect.to, call, options);
  }

  async #deliver(image: Image, entry: Entry): Promise<void> {
    this.#deliveries.add(entry);

    try {
      await this.#post(image, await deliver(this.#host, image, entry));
    } catch (error) {
      // It is still pending in the log, so the next sweep tries again.
      if (isProblem(error, "unavailable")) this.#host.report({ stream: image.stream, error });
      else this.#host.logger.warn({ stream: image.stream, effect: entry.key, error }, "a delivery failed");
    }

    this.#deliveries.delete(entry);
    if (this.isIdle) this.#inbox.rested();
  }

  async #post({ stream }: Image, news: News): Promise<boolean> {
    try {
      await this.#inbox.post(news);
      return true;
    } catch (error) {
      this.#host.logger.error({ stream, effect: news.key, error }, "a result was not recorded");
      return false;
    }
  }

  #arm(next: number | undefined): void {
    const { clock } = this.#host;
    const at = next !== undefined && next <= clock.now() + TIMER_HORIZON ? next : undefined;
    if (at === this.#timer?.at) return;

    this.#timer?.cancel();
    this.#timer = undefined;
    if (at === undefined) return;

    const cancel = clock.after(at - clock.now(), () => {
      this.#timer = undefined;
      this.#inbox.poke();
    });
    this.#timer = { at, cancel };
  }
}
