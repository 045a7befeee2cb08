import { messageOf } from "../../../events/failure.ts";
import type { Clock } from "../../../infra/clock/port.ts";
import { shownSize } from "../bounds/limits.ts";
import { Miss } from "./miss.ts";

export const USER_AGENT = "Troupe";

const HEADERS = { "user-agent": USER_AGENT, accept: "text/html, */*;q=0.8" };
/** For the headers, and again for the body. */
const PATIENCE_MS = 30_000;

/** One request and its answer. A redirect is not followed. It must be closed. */
export class Exchange {
  readonly url: URL;
  readonly #clock: Clock;
  readonly #signal: AbortSignal | undefined;
  readonly #hangUp = new AbortController();
  #response!: Response;

  static async open(url: URL, clock: Clock, signal?: AbortSignal): Promise<Exchange> {
    const exchange = new Exchange(url, clock, signal);
    const options: RequestInit = { headers: HEADERS, redirect: "manual", signal: exchange.#hangUp.signal };

    exchange.#response = await exchange.#inTime(() => fetch(url, options));
    return exchange;
  }

  private constructor(url: URL, clock: Clock, signal: AbortSignal | undefined) {
    this.url = url;
    this.#clock = clock;
    this.#signal = signal;
  }

  get status(): number {
    return this.#response.status;
  }

  header(name: string): string | undefined {
    return this.#response.headers.get(name) ?? undefined;
  }

  /** The whole body, decompressed, unless that is more than `most` bytes. */
  async body(most: number): Promise<Buffer> {
    if (Number(this.header("content-length")) > most) throw tooLarge(most);

    const bytes = await this.start(most + 1);
    if (bytes.length > most) throw tooLarge(most);
    return bytes;
  }

  /** The first bytes of the body, decompressed. The rest is not downloaded. */
  start(count: number): Promise<Buffer> {
    return this.#inTime(async () => {
      const chunks: Uint8Array[] = [];
      let size = 0;

      for await (const chunk of this.#response.body ?? []) {
        chunks.push(chunk);
        size += chunk.length;
        if (size >= count) break;
      }

      return Buffer.concat(chunks, Math.min(size, count));
    });
  }

  close(): void {
    this.#hangUp.abort();
  }

  async #inTime<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#signal?.throwIfAborted();

    const close = (): void => this.close();
    const cancel = this.#clock.after(PATIENCE_MS, close);
    this.#signal?.addEventListener("abort", close);

    try {
      return await work();
    } catch (error) {
      this.#signal?.throwIfAborted();

      const isLate = this.#hangUp.signal.aborted;
      const cause = isLate
        ? `no whole answer came in ${PATIENCE_MS / 1000} s`
        : messageOf(Object(error).cause ?? error);
      throw new Miss("passing", `Unreachable: ${cause.trim()}. Check the address, or try again later.`);
    } finally {
      cancel();
      this.#signal?.removeEventListener("abort", close);
    }
  }
}

export function tooLarge(most: number): Miss {
  return new Miss("lasting", `Too large: it is over the limit of ${shownSize(most)} for a page. Raise that limit.`);
}
