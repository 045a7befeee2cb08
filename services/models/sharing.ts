import type { Outcome } from "../../commands/letter.ts";

/**
 * Calls in flight, by idempotency key. When a host takes a run over, the reply that the dead one asked for may
 * still be on its way, and asking again would pay for it twice.
 */
export class Sharing {
  readonly #calls = new Map<string, { outcome: Promise<Outcome>; controller: AbortController }>();

  async run(key: string, signal: AbortSignal, work: (signal: AbortSignal) => Promise<Outcome>): Promise<Outcome> {
    const known = this.#calls.get(key);
    const call = known && !known.controller.signal.aborted ? known : this.#start(key, work);
    const abort = (): void => call.controller.abort();

    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    const outcome = await call.outcome.finally(() => signal.removeEventListener("abort", abort));

    const isGivenUpByAnother = call.controller.signal.aborted && !signal.aborted && outcome.status !== "done";
    return isGivenUpByAnother ? this.run(key, signal, work) : outcome;
  }

  #start(
    key: string,
    work: (signal: AbortSignal) => Promise<Outcome>,
  ): { outcome: Promise<Outcome>; controller: AbortController } {
    const controller = new AbortController();
    const outcome = work(controller.signal).finally(() => {
      if (this.#calls.get(key)?.controller === controller) this.#calls.delete(key);
    });

    this.#calls.set(key, { outcome, controller });
    return { outcome, controller };
  }
}
