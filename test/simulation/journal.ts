import { rootOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import { isTombstone } from "../../infra/log/port.ts";

export interface Noted<Data> {
  stream: string;
  type: string;
  /** By the clock of the host that made it. */
  at: number;
  /** Its commit's place in the journal. */
  index: number;
  data: Data;
}

/** Every commit that ever entered the log, whether or not it was erased since. No host can see it. */
export class Journal {
  readonly commits: Logged[] = [];
  /** By stream. An erased tree has only its tombstone here. */
  readonly latest = new Map<string, Logged>();
  readonly erased = new Set<string>();
  readonly #events: Noted<unknown>[] = [];
  #waiting: { isMet(): boolean; resolve(): void }[] = [];

  /** A commit that is appended again is noted once. */
  note(commit: Logged) {
    if (commit.position <= (this.commits.at(-1)?.position ?? "")) return;

    const { stream, at, events } = commit;
    const index = this.commits.push(commit) - 1;
    for (const { type, data } of events) this.#events.push({ stream, type, at, index, data });

    if (isTombstone(commit)) this.#bury(stream);
    this.latest.set(stream, commit);
    this.#waiting = this.#waiting.filter(({ isMet, resolve }) => !isMet() || resolve());
  }

  /** Fields that went into blobs are missing. */
  events<Data = Record<string, unknown>>(type: string | RegExp, stream?: string) {
    const fits = (event: Noted<unknown>) => (typeof type === "string" ? event.type === type : type.test(event.type));
    return this.#events.filter((event) => fits(event) && (stream ?? event.stream) === event.stream) as Noted<Data>[];
  }

  stateOf(stream: string) {
    return this.latest.get(stream)?.state;
  }

  until(isMet: () => boolean) {
    return new Promise<void>((resolve) => (isMet() ? resolve() : this.#waiting.push({ isMet, resolve })));
  }

  #bury(root: string) {
    this.erased.add(root);
    for (const stream of this.latest.keys()) if (rootOf(stream) === root) this.latest.delete(stream);
  }
}
