import type { ServerResponse } from "node:http";
import type { Clock } from "../../../infra/clock/port.ts";

/** A subscriber that takes nothing for so long is dropped. It can resume. */
const STALL = 10_000;
/** A large event is written in parts, so that a slow line is not taken for a stall. */
const PART = 64 * 1024;

const HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-store, no-transform",
  "x-accel-buffering": "no",
};

interface Frame {
  event?: "delta" | "ready" | "alive" | "end";
  id: string;
  data?: object;
}

/** Many subscribers are sent the same object. */
const serialised = new WeakMap<object, Buffer>();

/** Writes server-sent events, no faster than they are taken. */
export class Outlet {
  /** Aborts once nothing more can be sent. */
  readonly signal: AbortSignal;
  readonly #response: ServerResponse;
  readonly #clock: Clock;
  #isBusy = false;

  constructor(response: ServerResponse, clock: Clock) {
    const closing = new AbortController();

    this.signal = closing.signal;
    this.#response = response;
    this.#clock = clock;

    if (response.destroyed) closing.abort();
    response.once("close", () => closing.abort()).writeHead(200, HEADERS);
    response.write("retry: 1000\n\n");
  }

  /** Whether a frame is still on its way. No other may be sent until it has gone. */
  get isBusy(): boolean {
    return this.#isBusy;
  }

  async send({ event, id, data = {} }: Frame): Promise<void> {
    const head = `${event ? `event: ${event}\n` : ""}id: ${id}\ndata: `;
    const body = serialised.get(data) ?? Buffer.from(`${JSON.stringify(data)}\n\n`);
    serialised.set(data, body);

    this.#isBusy = true;
    for (let at = 0; at < body.length && this.#isOpen; at += PART) {
      const part = body.subarray(at, at + PART);
      if (!this.#response.write(at === 0 ? Buffer.concat([Buffer.from(head), part]) : part)) await this.#drained();
    }
    this.#isBusy = false;
  }

  close(): void {
    if (this.#isBusy) this.#response.destroy();
    else this.#response.end();
  }

  get #isOpen(): boolean {
    return !this.signal.aborted && !this.#response.writableEnded;
  }

  #drained(): Promise<void> {
    return new Promise((resolve) => {
      const cancel = this.#clock.after(STALL, () => this.#response.destroy());
      const done = (): void => {
        cancel();
        this.#response.off("drain", done).off("close", done);
        resolve();
      };
      this.#response.on("drain", done).on("close", done);
    });
  }
}
