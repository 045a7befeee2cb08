import { setMaxListeners } from "node:events";
import type { CommandLetter, Letter, Receipt } from "../../commands/letter.ts";
import { closed } from "../../commands/problem.ts";
import { rootOf } from "../../events/address.ts";
import type { Notice } from "../../infra/log/port.ts";
import { BoundedMap } from "./bounded-map.ts";
import type { Host, Ports, Trouble } from "./host.ts";
import { Mailbox } from "./mailbox.ts";
import { isInOtherHands } from "./ownership.ts";
import { Slots } from "./slots.ts";
import { Sweep, type WakeIndex } from "./sweep.ts";

/** Idle actors are kept in case they are needed again soon, since loading one replays its history. */
const MOST_IDLE = 1000;
/** News of an actor can come after it has ended, and would load it again for nothing. */
const MOST_ENDED = 10_000;

export interface KernelOptions extends Ports {
  wakeIndex: WakeIndex;
  /** Which roots this host starts work for: all in the log, its own (those that `drive` names), or none. */
  drives: "all" | "own" | "none";
  /** Which kinds of actor it starts work for. */
  kinds: ReadonlySet<string>;
  /** How many actors may have calls in flight at once. */
  capacity: number;
  onTrouble(trouble: Trouble): void;
  observe: Host["observe"];
}

/** Runs actors: it keeps a mailbox for each one that is in use, and finds those that need a host. */
export class Kernel {
  readonly #host: Host;
  readonly #sweep: Sweep;
  readonly #drives: KernelOptions["drives"];
  readonly #mailboxes = new Map<string, Mailbox>();
  /** The streams of idle mailboxes, oldest first. */
  readonly #idle = new Set<string>();
  /** The last versions of actors that have ended. */
  readonly #ended = new BoundedMap<string, number>(MOST_ENDED);
  readonly #roomListeners: (() => void)[] = [];
  readonly #roots = new Set<string>();
  readonly #draining = new AbortController();
  readonly #stopWatching: () => void;
  #onQuiet: (() => void) | undefined;
  #closed: Promise<void> | undefined;

  constructor({ wakeIndex, drives, kinds, capacity, onTrouble, ...ports }: KernelOptions) {
    const draining = this.#draining.signal;
    setMaxListeners(0, draining);
    this.#drives = drives;

    this.#host = {
      ...ports,
      draining,
      slots: new Slots(capacity),
      drives: (stream, kind) => kinds.has(kind) && this.drives(rootOf(stream)),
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
    if (this.#draining.signal.aborted) throw closed();

    const mailbox = this.#mailbox(letter.stream);
    if (letter.type !== "release") return mailbox.post(letter);

    const { command } = letter;
    const [receipt] = await Promise.all([
      mailbox.post(letter),
      command && mailbox.post({ ...letter, type: "command", command }),
    ]);
    return receipt;
  }

  /** The same for the books of a call that this process is serving, which a drain waits for and must not stop. */
  record(letter: CommandLetter): Promise<Receipt> {
    return this.#mailbox(letter.stream).post(letter);
  }

  get isClosing(): boolean {
    return this.#draining.signal.aborted;
  }

  /** How many more actors it could start on now. */
  get room(): number {
    return this.#host.slots.room;
  }

  get load(): { actors: number; effects: number } {
    const effects = [...this.#mailboxes.values()].reduce((sum, mailbox) => sum + mailbox.inFlight, 0);
    return { actors: this.#mailboxes.size, effects };
  }

  onRoom(listener: () => void): void {
    this.#roomListeners.push(listener);
  }

  /** From now until it ends, this host starts whatever work a root's tree has and no live host is doing. */
  drive(root: string): void {
    if (this.#drives !== "own" || this.#draining.signal.aborted) return;

    this.#host.presence.announce();
    this.#roots.add(root);
    this.#sweep.keepGoing();
  }

  drives(root: string): boolean {
    return !this.#draining.signal.aborted && (this.#drives === "all" || this.#roots.has(root));
  }

  /** Looks for work now, and not at the next regular sweep. */
  sweep(): void {
    this.#sweep.soon();
  }

  /**
   * Starts nothing more, and resolves once the calls in flight have ended and are on disk. Safe ones are given
   * up after `grace`, in milliseconds.
   */
  close(grace = 0): Promise<void> {
    this.#closed ??= this.#drain(grace).finally(this.#stopWatching);
    return this.#closed;
  }

  async #drain(grace: number): Promise<void> {
    const quiet = new Promise<void>((resolve) => {
      this.#onQuiet = resolve;
    });
    const giveUp = (): void => {
      for (const mailbox of this.#mailboxes.values()) mailbox.giveUpSafeCalls();
    };

    this.#draining.abort();
    const cancel = grace > 0 ? this.#host.clock.after(grace, giveUp) : void giveUp();

    for (const mailbox of this.#mailboxes.values()) mailbox.dropTimer();
    for (const stream of [...this.#mailboxes.keys()]) this.#putAway(stream);
    if (this.#mailboxes.size > 0) await quiet;
    cancel?.();
  }

  #mailbox(stream: string): Mailbox {
    const known = this.#mailboxes.get(stream);
    const { actor } = known?.image ?? {};

    // An actor takes up reloaded code when it is next at rest.
    const isOutdated = known?.isIdle && actor && actor !== this.#host.actors.get(actor.kind);
    const mailbox = known && !isOutdated ? known : new Mailbox(this.#host, stream, () => this.#rested(stream));
    this.#mailboxes.set(stream, mailbox);
    this.#idle.delete(stream);
    return mailbox;
  }

  #visit(stream: string, version: number): void {
    if (version <= (this.#ended.get(stream) ?? -1)) return;

    const mailbox = this.#mailbox(stream);
    mailbox.notice(version);
    if (!mailbox.isOnlyCalling) mailbox.poke();
  }

  #notice({ stream, kind, version, owner, idle, erases }: Notice): void {
    if (erases) {
      this.#forget(stream);
      return;
    }

    const { slots, drives } = this.#host;
    const mailbox = this.#mailboxes.get(stream);
    if (version <= (mailbox?.image?.version ?? 0)) return;

    if (slots.isWaiting(stream) && (idle || isInOtherHands(owner, this.#host))) this.#stopWaiting(stream);

    if (mailbox && !mailbox.isIdle) mailbox.notice(version);
    else if (!idle && drives(stream, kind) && !isInOtherHands(owner, this.#host)) this.#visit(stream, version);
  }

  #forget(root: string): void {
    this.#roots.delete(root);
    for (const stream of [...this.#mailboxes.keys()])
      if (rootOf(stream) === root) this.#mailbox(stream).noticeErasure();
  }

  #stopWaiting(stream: string): void {
    this.#host.slots.stopWaiting(stream);
    this.#offerRoom();
  }

  #rested(stream: string): void {
    this.#host.slots.release(stream);
    this.#putAway(stream);
    this.#offerRoom();
  }

  /** Actors that have begun come before new ones. */
  #offerRoom(): void {
    if (this.#draining.signal.aborted) return;

    const next = this.#host.slots.next();
    if (next !== undefined) this.#visit(next, 0);
    for (const listener of this.#roomListeners) listener();
  }

  #putAway(stream: string): void {
    const mailbox = this.#mailboxes.get(stream);
    if (!mailbox?.isIdle) return;

    const { image } = mailbox;
    const isOver = image?.state.status !== "active";
    if (isOver) this.#roots.delete(stream);
    if (isOver) this.#host.slots.stopWaiting(stream);
    if (isOver && image && image.wake === undefined) this.#ended.set(stream, image.version);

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
