import { setMaxListeners } from "node:events";
import type { Letter, Receipt } from "../../commands/letter.ts";
import { closed } from "../../commands/problem.ts";
import { rootOf } from "../../events/address.ts";
import type { Notice } from "../../infra/log/port.ts";
import type { Host, Ports, Trouble } from "./host.ts";
import { Mailbox } from "./mailbox.ts";
import { Sweep, type WakeIndex } from "./sweep.ts";

/** Idle actors are kept in case they are needed again soon, since loading one replays its history. */
const MOST_IDLE = 1000;

export interface KernelOptions extends Ports {
  wakeIndex: WakeIndex;
  /** Which roots this host starts work for: all in the log, its own (those that `drive` names), or none. */
  drives: "all" | "own" | "none";
  onTrouble(trouble: Trouble): void;
}

/** Runs actors: it keeps a mailbox for each one that is in use, and finds those that need a host. */
export class Kernel {
  readonly #host: Host;
  readonly #sweep: Sweep;
  readonly #isPassive: boolean;
  readonly #mailboxes = new Map<string, Mailbox>();
  /** The streams of idle mailboxes, oldest first. */
  readonly #idle = new Set<string>();
  readonly #roots = new Set<string>();
  readonly #draining = new AbortController();
  readonly #stopWatching: () => void;
  #onQuiet: (() => void) | undefined;
  #closed: Promise<void> | undefined;

  constructor({ wakeIndex, drives, onTrouble, ...ports }: KernelOptions) {
    const draining = this.#draining.signal;
    setMaxListeners(0, draining);
    this.#isPassive = drives === "none";

    this.#host = {
      ...ports,
      draining,
      drives: (stream) => !draining.aborted && (drives === "all" || this.#roots.has(rootOf(stream))),
      report: onTrouble,
    };
    this.#sweep = new Sweep(this.#host, wakeIndex, (stream, version) => this.#visit(stream, version));
    this.#stopWatching = ports.log.watch((notice) => this.#notice(notice));

    if (drives === "all") {
      ports.presence.announce();
      this.#sweep.soon();
    }
  }

  /** Commits a letter. It rejects with a `Problem` if the letter is refused. */
  async receive(letter: Letter): Promise<Receipt> {
    const mailbox = this.#mailbox(letter.stream);
    if (letter.type === "command") return mailbox.post(letter);

    const { key, opened, output } = letter;
    return mailbox.post({ type: "result", key, opened, outcome: { status: "done", value: output } });
  }

  /** From now until it ends, this host starts whatever work a root's tree has and no live host is doing. */
  drive(root: string): void {
    if (this.#isPassive || this.#draining.signal.aborted) return;

    this.#host.presence.announce();
    this.#roots.add(root);
    this.#sweep.keepGoing();
  }

  drives(root: string): boolean {
    return this.#host.drives(root);
  }

  /** Looks for work now, and not at the next regular sweep. */
  sweep(): void {
    this.#sweep.soon();
  }

  /** Lifts an actor's quarantine. It rejects, with the reason, if today's code still does not fit. */
  async resume(stream: string): Promise<void> {
    await this.#mailbox(stream).post({ type: "resume" });
  }

  /** Starts nothing more, gives up safe calls, and resolves once unsafe ones have ended and are on disk. */
  close(): Promise<void> {
    this.#closed ??= new Promise<void>((resolve) => {
      this.#draining.abort();
      this.#onQuiet = resolve;

      for (const mailbox of this.#mailboxes.values()) mailbox.drain();
      for (const stream of [...this.#mailboxes.keys()]) this.#rested(stream);
      if (this.#mailboxes.size === 0) resolve();
    }).finally(this.#stopWatching);

    return this.#closed;
  }

  #mailbox(stream: string): Mailbox {
    if (this.#draining.signal.aborted) throw closed();

    const mailbox = this.#mailboxes.get(stream) ?? new Mailbox(this.#host, stream, () => this.#rested(stream));
    this.#mailboxes.set(stream, mailbox);
    this.#idle.delete(stream);
    return mailbox;
  }

  #visit(stream: string, version: number): void {
    const mailbox = this.#mailbox(stream);
    mailbox.notice(version);
    mailbox.poke();
  }

  #notice({ stream, version, idle }: Notice): void {
    const mailbox = this.#mailboxes.get(stream);

    if (mailbox && !mailbox.isIdle) mailbox.notice(version);
    else if (!idle && this.#host.drives(stream)) this.#sweep.soon();
  }

  #rested(stream: string): void {
    const mailbox = this.#mailboxes.get(stream);
    if (!mailbox?.isIdle) return;

    const isOver = mailbox.image?.state.status !== "active";
    if (isOver) this.#roots.delete(stream);

    if (isOver || this.#draining.signal.aborted) this.#mailboxes.delete(stream);
    else this.#keepIdle(stream);

    if (this.#mailboxes.size === 0) this.#onQuiet?.();
  }

  #keepIdle(stream: string): void {
    this.#idle.add(stream);

    for (const oldest of this.#idle) {
      if (this.#idle.size <= MOST_IDLE) return;

      this.#idle.delete(oldest);
      if (this.#mailboxes.get(oldest)?.isIdle) this.#mailboxes.delete(oldest);
    }
  }
}
