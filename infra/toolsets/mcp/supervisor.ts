import { closed } from "../../../commands/problem.ts";
import { messageOf } from "../../../events/failure.ts";
import { abortable, pauseAfter, sleep, within } from "../../clock/port.ts";
import type { Surroundings } from "../port.ts";
import { Overdue, overdue, unsent } from "./deadline.ts";
import { type Link, Undelivered } from "./link.ts";
import { Session } from "./session.ts";

/** Just short of what a toolset has for its listing, so that the cause can still be told. */
const START_WITHIN = 85_000;
const PONG_WITHIN = 10_000;
const PAUSES = { first: 1000, longest: 30_000 };

export interface Server {
  /** For warnings. It holds no secret. */
  label: string;
  /** Troupe's, for the greeting. */
  version: string;
  connect(): Link;
}

/** Keeps one usable session with a server. A new one is made only when it is needed. */
export class Supervisor {
  readonly #server: Server;
  readonly #around: Surroundings;
  readonly #onToolsChanged: () => void;
  /** Those that are retired may still have calls in flight. */
  readonly #sessions = new Set<Session>();
  readonly #closing = new AbortController();
  #current: Session | undefined;
  #coming: Promise<Session> | undefined;
  /** How many sessions have been tried since a call was last answered. */
  #tries = 0;
  #lastTry = 0;
  #hasWarned = false;

  constructor(server: Server, around: Surroundings, onToolsChanged: () => void) {
    this.#server = server;
    this.#around = around;
    this.#onToolsChanged = onToolsChanged;
  }

  /** Does the work on a session, and once more on a new one if its request certainly did not arrive. */
  async use<Result>(work: (session: Session) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const session = await this.#sessionUnless(signal);

    return work(session).catch(async (error: unknown) => {
      if (error instanceof Undelivered) return work(await this.#sessionUnless(signal));
      throw error;
    });
  }

  /** The server has shown that it works, so the next restart need not wait. */
  trust(): void {
    this.#tries = 0;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([...this.#sessions].map((session) => session.close()));
  }

  /** No request has been sent yet, so a stop leaves nothing in doubt. */
  #sessionUnless(signal: AbortSignal | undefined): Promise<Session> {
    if (!signal) return this.#session();

    return abortable(signal, () => this.#session()).catch((error: unknown) => {
      throw signal.aborted ? unsent() : error;
    });
  }

  #session(): Promise<Session> {
    this.#coming ??= this.#usable().finally(() => {
      this.#coming = undefined;
    });
    return this.#coming;
  }

  async #usable(): Promise<Session> {
    const current = this.#current;

    // A server that does one thing at a time is not stuck while another call has it.
    if (current?.isSuspect && current.isIdle) await this.#examine(current);
    if (current?.isUsable) return current;

    await this.#pause();
    this.#current = await this.#open();
    return this.#current;
  }

  /** Any answer shows that it is alive, even a refusal. */
  async #examine(session: Session): Promise<void> {
    const pong = session.request({ method: "ping" }).catch(() => {});

    await within(this.#around.clock, PONG_WITHIN, pong, overdue).catch(() => session.close());
    session.isSuspect = false;
  }

  async #pause(): Promise<void> {
    const { clock } = this.#around;
    const pause = this.#tries < 2 ? 0 : pauseAfter(this.#tries - 2, PAUSES);
    const left = Math.min(pause, this.#lastTry + pause - clock.now());

    if (left > 0) await sleep(clock, left, this.#closing.signal);
    this.#tries++;
    this.#lastTry = clock.now();
  }

  async #open(): Promise<Session> {
    if (this.#closing.signal.aborted) throw closed();

    const link = this.#server.connect();
    const session: Session = new Session(link, this.#server.version, {
      onToolsChanged: this.#onToolsChanged,
      onNoise: () => this.#warnOfNoise(),
      onClosed: () => this.#forget(session, link),
    });
    this.#sessions.add(session);

    try {
      await within(this.#around.clock, START_WITHIN, session.open(), overdue);
      return session;
    } catch (error) {
      session.retire();

      // Whatever became of the greeting, no call was sent.
      const lastWords = error instanceof Overdue ? (link.lastWords ?? "") : "";
      throw new Undelivered(messageOf(error) + lastWords);
    }
  }

  /** An unknown outcome has no message, so this is where the cause of one can be found. */
  #forget(session: Session, { ending }: Link): void {
    const isNews = this.#sessions.delete(session) && !this.#closing.signal.aborted;
    if (isNews && ending) this.#around.warn({ server: this.#server.label, ending }, "an MCP server has stopped");
  }

  #warnOfNoise(): void {
    if (!this.#hasWarned) this.#around.warn({ server: this.#server.label }, "output that is not MCP is skipped");
    this.#hasWarned = true;
  }
}
