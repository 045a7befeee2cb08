// One request and its answer. It is sent at most once, and a failure says whether it was.
import { type Dispatcher, util } from "undici";
import { Problem } from "../../../commands/problem.ts";
import { rootCause } from "../../servers/causes.ts";
import { decompressorFor } from "../../servers/compression.ts";
import { wholeBody } from "../../servers/whole-body.ts";
import { NoAnswer } from "../port.ts";

export const MEBIBYTE = 1024 * 1024;

export interface Request {
  method: string;
  url: URL;
  /** By their names in lower case. */
  headers?: Record<string, string>;
  body?: string;
  /** The most bytes of the answer's body, before and after it is decompressed. */
  most: number;
  signal: AbortSignal;
}

export interface Reply {
  url: URL;
  status: number;
  headers: Record<string, string | undefined>;
  bytes: Buffer;
  /** Why `bytes` is not the whole body. It completes "the reply …". */
  flaw?: string;
}

export async function exchange(pool: Dispatcher, request: Request): Promise<Reply> {
  const reply = await dispatch(pool, request);
  const encoding = reply.headers["content-encoding"]?.trim().toLowerCase() || "identity";

  return encoding === "identity" || reply.bytes.length === 0 ? reply : decompressed(reply, encoding, request.most);
}

async function decompressed(reply: Reply, encoding: string, most: number): Promise<Reply> {
  const lost = (flaw: string): Reply => ({ ...reply, bytes: Buffer.alloc(0), flaw });
  if (reply.flaw) return lost(reply.flaw);

  const decompressor = decompressorFor(encoding);
  if (!decompressor) return lost("is compressed in a way that was not asked for");

  try {
    const bytes = await wholeBody(decompressor.end(reply.bytes), most);
    return bytes ? { ...reply, bytes } : lost(tooLarge(most));
  } catch {
    return lost("cannot be decompressed");
  }
}

function dispatch(pool: Dispatcher, request: Request): Promise<Reply> {
  const { method, url, headers, body, signal } = request;
  const options = { method: method as Dispatcher.HttpMethod, path: url.pathname + url.search, headers, body };
  let stop = (): void => {};

  return new Promise<Reply>((resolve, reject) => {
    const receiver = new Receiver(request, resolve, reject);
    stop = () => receiver.stop();
    signal.addEventListener("abort", stop);

    if (signal.aborted) stop();
    else pool.dispatch(options, receiver);
  }).finally(() => signal.removeEventListener("abort", stop));
}

class Receiver implements Dispatcher.DispatchHandlers {
  readonly #request: Request;
  readonly #resolve: (reply: Reply) => void;
  readonly #reject: (error: Error) => void;
  readonly #chunks: Buffer[] = [];
  #size = 0;
  #head: Pick<Reply, "status" | "headers"> = { status: 0, headers: {} };
  /** It is set as the request goes out on an open connection. */
  #hangUp: (() => void) | undefined;

  constructor(request: Request, resolve: (reply: Reply) => void, reject: (error: Error) => void) {
    this.#request = request;
    this.#resolve = resolve;
    this.#reject = reject;
  }

  stop(): void {
    this.onError(new Error("the call was stopped"));
    this.#hangUp?.();
  }

  onConnect(abort: (error?: Error) => void): void {
    if (this.#request.signal.aborted || this.#hangUp) abort(new Error("the connection was lost"));
    else this.#hangUp = abort;
  }

  onHeaders(status: number, raw: Buffer[]): boolean {
    const entries = Object.entries(util.parseHeaders(raw)).map(([name, value]) => [name, [value].flat()[0]]);
    this.#head = { status, headers: Object.fromEntries(entries) };
    return true;
  }

  onData(chunk: Buffer): boolean {
    this.#size += chunk.length;

    if (this.#size > this.#request.most) {
      this.#finish(tooLarge(this.#request.most));
      this.#hangUp?.();
      return false;
    }

    this.#chunks.push(chunk);
    return true;
  }

  onComplete(): void {
    this.#finish();
  }

  onError(error: Error): void {
    const { url, signal } = this.#request;
    this.#reject(this.#hangUp ? unanswered(url, error) : unsent(url, error, signal));
  }

  #finish(flaw?: string): void {
    this.#resolve({ ...this.#head, url: this.#request.url, bytes: Buffer.concat(this.#chunks), flaw });
  }
}

// Messages name only the host, because the rest of an address can be a secret.
function unanswered({ host }: URL, error: unknown): Error {
  return new NoAnswer(`No whole answer came from ${host}: ${causeOf(error)}.`);
}

function unsent({ host }: URL, error: unknown, signal: AbortSignal): Error {
  if (error instanceof Problem) return error;
  return new Problem(signal.aborted ? "cancelled" : "unavailable", `Nothing was sent to ${host}: ${causeOf(error)}.`);
}

function causeOf(error: unknown): string {
  return rootCause(error).trim();
}

function tooLarge(most: number): string {
  return `is over the limit of ${most / MEBIBYTE} MiB`;
}
