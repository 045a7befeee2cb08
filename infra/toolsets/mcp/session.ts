import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { type Request, ResultSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import type { JsonObject } from "../../../events/json.ts";
import { unsent } from "./deadline.ts";
import { type Link, meaningOf, Undelivered } from "./link.ts";

/** The longest that Node can wait. Calls have timeouts of their own, which the SDK's minute would undercut. */
const NO_TIMEOUT = 2 ** 31 - 1;
const MOST_UNSENT_REPLIES = 16;

export interface Listener {
  onToolsChanged(): void;
  /** The server sent something that is not a message. */
  onNoise(): void;
  onClosed(): void;
}

/** One connection to a server, from its greeting to its end. */
export class Session {
  /** A request was given up on, so the server may be stuck. */
  isSuspect = false;

  readonly #link: Link;
  readonly #client: Client;
  readonly #listener: Listener;
  #inFlight = 0;
  #isUsable = true;

  constructor(link: Link, version: string, listener: Listener) {
    this.#link = link;
    this.#listener = listener;
    this.#client = new Client({ name: "troupe", version });
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, listener.onToolsChanged);
    this.#client.onclose = () => this.retire();
    this.#client.onerror = (error) => {
      if (error instanceof SyntaxError) listener.onNoise();
    };

    limitReplies(link);
  }

  get isUsable(): boolean {
    return this.#isUsable;
  }

  get isIdle(): boolean {
    return this.#inFlight === 0;
  }

  async open(): Promise<void> {
    await this.#client.connect(this.#link, { timeout: NO_TIMEOUT }).catch((error: unknown) => {
      throw meaningOf(error, this.#link);
    });
  }

  async request(request: Request, signal?: AbortSignal): Promise<JsonObject> {
    if (signal?.aborted) throw unsent();
    if (!this.#isUsable) throw new Undelivered(this.#link.ending ?? "The connection to the server has closed.");

    // The SDK never stops listening to a signal, and would cancel a request that is long over.
    const own = new AbortController();
    const giveUp = (): void => {
      this.isSuspect = true;
      own.abort("The call was cancelled, or its time ran out.");
    };

    signal?.addEventListener("abort", giveUp);
    this.#inFlight++;

    try {
      const result = await this.#client.request(request, ResultSchema, { signal: own.signal, timeout: NO_TIMEOUT });
      return result as JsonObject;
    } catch (error) {
      if (error instanceof Undelivered) this.#isUsable = false;
      throw meaningOf(error, this.#link);
    } finally {
      signal?.removeEventListener("abort", giveUp);
      this.#inFlight--;
      if (!this.#isUsable) this.retire();
    }
  }

  /** It takes no more requests, and closes once those in flight have ended. */
  retire(): void {
    this.#isUsable = false;
    if (this.isIdle) queueMicrotask(() => void this.close());
  }

  async close(): Promise<void> {
    this.#isUsable = false;

    await this.#link.close();
    this.#listener.onClosed();
  }
}

/** A server that asks faster than it listens goes unanswered, or the answers would pile up here. */
function limitReplies(link: Link): void {
  const send = link.send.bind(link);
  let waiting = 0;

  link.send = async (message, options) => {
    if ("method" in message) return send(message, options);
    if (waiting >= MOST_UNSENT_REPLIES) return;

    waiting++;
    await send(message, options).finally(() => waiting--);
  };
}
