// Requests to a gateway. It uses only what browsers have too.
import { Problem, type ProblemCode } from "../../commands/problem.ts";

/** Twice as long as the gateway holds a request that waits for a run. */
const ANSWER_WITHIN = 60_000;
const TRIES = 6;
const FIRST_PAUSE = 250;
const LONGEST_PAUSE = 4000;
/** A proxy's words for a gateway that is away, and the gateway's own. */
const PASSING = [429, 502, 503, 504];

export interface ClientOptions {
  /** The gateway's address, such as http://127.0.0.1:4747. */
  url: string;
  token: string;
  /** In place of the global one, for a proxy or a private authority. */
  fetch?: typeof fetch;
  /** @internal In place of `setTimeout`, for the pauses between tries. It returns a function that cancels the task. */
  after?(milliseconds: number, task: () => void): () => void;
}

export interface Ask {
  method?: "POST" | "PUT" | "DELETE";
  query?: Record<string, string | number | Date | undefined>;
  body?: object;
  signal?: AbortSignal | undefined;
}

class Silence extends Problem {}

export class Connection {
  readonly after: NonNullable<ClientOptions["after"]>;
  readonly #base: URL;
  readonly #token: string;
  readonly #fetch: typeof fetch;

  constructor({ url, token, fetch = (...given) => globalThis.fetch(...given), after = onTimer }: ClientOptions) {
    if (!/^https?:\/\/[^/]/i.test(url)) throw new Problem("invalid", '"url" must be like http://127.0.0.1:4747.');
    if (!/^[!-~]+$/.test(token?.trim() ?? "")) throw new Problem("invalid", '"token" must be a token of the gateway.');

    this.#base = new URL(url);
    this.#base.pathname = this.#base.pathname.replace(/\/?$/, "/");
    this.#token = token.trim();
    this.#fetch = fetch;
    this.after = after;
  }

  /** For what is safe to ask twice. It tries again for about eight seconds while the gateway is away or busy. */
  async json<Answer>(path: string, ask: Ask = {}): Promise<Answer> {
    for (let tries = 1; ; tries++) {
      try {
        return await this.once(path, ask);
      } catch (error) {
        if (!isPassing(error) || error instanceof Silence || tries === TRIES) throw error;
        await this.pause(tries, ask.signal);
      }
    }
  }

  async once<Answer>(path: string, ask: Ask = {}): Promise<Answer> {
    const text = await this.#textOf(path, ask);

    try {
      return text ? JSON.parse(text) : (undefined as Answer);
    } catch {
      throw new Problem("invalid", `${this.#base} did not answer with JSON. Is it a Troupe gateway?`);
    }
  }

  /** A response that is a success. Anything else is a `Problem`. */
  async open(path: string, { method, query = {}, body, signal }: Ask): Promise<Response> {
    const url = new URL(path, this.#base);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, value instanceof Date ? value.toISOString() : String(value));
    }

    const headers = { authorization: `Bearer ${this.#token}`, ...(body && { "content-type": "application/json" }) };
    const send = this.#fetch;
    const response = await send(url, { method, headers, body: body && JSON.stringify(body), signal }).catch(
      (error: unknown) => this.#lost(error, signal),
    );

    if (response.ok) return response;
    throw await problemIn(response);
  }

  /** It rejects if the signal aborts. */
  async pause(tries: number, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();

    await new Promise<void>((resolve) => {
      const wake = (): void => {
        cancel();
        signal?.removeEventListener("abort", wake);
        resolve();
      };
      const cancel = this.after(Math.min(FIRST_PAUSE * 2 ** (tries - 1), LONGEST_PAUSE), wake);
      signal?.addEventListener("abort", wake);
    });
    signal?.throwIfAborted();
  }

  async #textOf(path: string, ask: Ask): Promise<string> {
    const deadline = new AbortController();
    const signal = AbortSignal.any([deadline.signal, ...(ask.signal ? [ask.signal] : [])]);
    const cancel = this.after(ANSWER_WITHIN, () =>
      deadline.abort(new Silence("unavailable", `${this.#base} has not answered for a minute.`)),
    );

    try {
      const response = await this.open(path, { ...ask, signal });
      return await response.text().catch((error: unknown) => this.#lost(error, signal));
    } finally {
      cancel();
    }
  }

  #lost(error: unknown, signal: AbortSignal | undefined): never {
    signal?.throwIfAborted();

    const { message, cause } = Object(error);
    throw new Problem("unavailable", `${this.#base} cannot be reached: ${cause?.message || message}.`, {
      cause: error,
    });
  }
}

export function isPassing(error: unknown): error is Problem {
  return error instanceof Problem && ["unavailable", "busy", "closed"].includes(error.code);
}

/** `randomUUID` is missing from a page that is served without TLS. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(10)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function problemIn(response: Response): Promise<Problem> {
  const { error, errorCode } = Object(await response.json().catch(() => undefined));
  if (typeof error === "string" && typeof errorCode === "string") return new Problem(errorCode as ProblemCode, error);

  const code = PASSING.includes(response.status) ? "unavailable" : "invalid";
  return new Problem(code, `The gateway's address answered ${response.status} ${response.statusText}.`);
}

function onTimer(milliseconds: number, task: () => void): () => void {
  const timer = setTimeout(task, milliseconds);
  return () => clearTimeout(timer);
}
