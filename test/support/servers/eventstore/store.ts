import { randomUUID } from "node:crypto";

export interface Proposed {
  id: string;
  type: string;
  contentType: string;
  data: Uint8Array;
  metadata: Uint8Array;
}

export interface Stored extends Proposed {
  stream: string;
  revision: number;
  position: bigint;
  /** Its place in `$all`. */
  index: number;
  created: number;
  isScavenged?: boolean;
}

export type Expected = number | "no_stream" | "stream_exists" | "any";

export type Outcome = { result: "written" | "repeated"; last?: Stored } | { result: "conflict"; current: number };

/** Beyond what a Number holds exactly, so that a client which converts positions goes wrong. */
const FIRST_POSITION = 2n ** 53n + 1n;
const RECORD_OVERHEAD = 97;
/** How many appends pass between the server's own events. */
const SYSTEM_INTERVAL = 17;

export function sizeOf({ type, data, metadata }: Proposed): number {
  return data.length + metadata.length + 2 * type.length;
}

/** The server's data, and its rules for appending. */
export class Store {
  readonly all: Stored[] = [];
  /** Called after each write. */
  readonly listeners = new Set<() => void>();
  readonly #streams = new Map<string, Stored[]>();
  readonly #byPosition = new Map<bigint, Stored>();
  /** What an append with no exact expectation is checked against. It lives in memory. */
  readonly #recent = new Map<string, Stored>();
  #end = FIRST_POSITION;
  #appends = 0;

  constructor() {
    this.#writeSystemEvent("$$$users", "$metadata");
  }

  stream(name: string): Stored[] | undefined {
    return this.#streams.get(name);
  }

  /** The first revision that a read of the stream gives: `$tb` in the last event of its metadata. */
  firstKept(name: string): number {
    const settings = this.stream(`$$${name}`)?.at(-1);
    return (settings && JSON.parse(Buffer.from(settings.data).toString()).$tb) ?? 0;
  }

  /** Deletes what has been truncated, but for each stream's last event. Until then, `$all` shows it. */
  scavenge(): void {
    for (const [name, events] of this.#streams) {
      for (const event of events.slice(0, Math.min(this.firstKept(name), events.length - 1))) {
        Object.assign(event, { isScavenged: true, data: new Uint8Array(), metadata: new Uint8Array() });
      }
    }
  }

  at(position: bigint): Stored | undefined {
    return this.#byPosition.get(position);
  }

  restart(): void {
    this.#recent.clear();
  }

  append(stream: string, expected: Expected, events: Proposed[]): Outcome {
    const current = (this.stream(stream)?.length ?? 0) - 1;
    const exact = expected === "no_stream" ? -1 : expected;

    const earlier = events.map(({ id }, index) =>
      typeof exact === "number" ? this.stream(stream)?.[exact + 1 + index] : this.#recent.get(`${id} ${stream}`),
    );
    const matches = events.map(({ id }, index) => earlier[index]?.id === id);
    if (matches[0] && !matches.includes(false)) return { result: "repeated", last: earlier.at(-1) };

    const isMet = exact === "any" || (exact === "stream_exists" ? current >= 0 : exact === current);
    if (matches[0] || !isMet) return { result: "conflict", current };

    const written = events.map((event) => this.#write(stream, event));
    if (++this.#appends % SYSTEM_INTERVAL === 0) this.#writeSystemEvent("$stats-127.0.0.1:2113", "$statsCollected");
    for (const listener of this.listeners) listener();

    return { result: "written", last: written.at(-1) };
  }

  #write(stream: string, event: Proposed): Stored {
    const events = this.#streams.get(stream) ?? [];
    const place = { stream, revision: events.length, position: this.#end, index: this.all.length };
    const stored = { ...event, ...place, created: Date.now() };

    events.push(stored);
    this.all.push(stored);
    this.#streams.set(stream, events);
    this.#byPosition.set(stored.position, stored);
    this.#recent.set(`${event.id} ${stream}`, stored);
    this.#end += BigInt(sizeOf(event) + RECORD_OVERHEAD);

    return stored;
  }

  #writeSystemEvent(stream: string, type: string): void {
    const [data, metadata] = [new TextEncoder().encode("{}"), new Uint8Array()];
    this.#write(stream, { id: randomUUID(), type, contentType: "application/json", data, metadata });
  }
}
