import type { Receipt } from "../../commands/letter.ts";
import type { Envelope } from "../../events/envelope.ts";
import { openSqliteLog } from "../../infra/log/sqlite/log.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import type { Attempt } from "./attempts.ts";
import { Journal } from "./journal.ts";
import { Random } from "./random.ts";
import { type Fault, type Weather, weatherOf } from "./weather.ts";

export interface Execution extends Attempt {
  tool: string;
  /** Names the call: no two calls in a simulation have the same. */
  label: string;
  /** How many commits the log had taken by then. */
  after: number;
}

/** One request to a priced model, in dollars. */
export interface Bill {
  root: string;
  most: number;
  cost: number;
  after: number;
}

/** All that outlives a host: true time, the log, and what was seen to happen. */
export class World {
  readonly random: Random;
  readonly weather: Weather;
  readonly clock = new VirtualClock();
  readonly log = openSqliteLog(":memory:");
  readonly journal = new Journal();
  readonly dead = new Set<string>();
  /** Faults happen only during the storm. */
  isStormy = true;
  /** Writes, messages and calls that have left their hosts, and have yet to land. */
  underWay = 0;

  /** The runs that were started from outside, and how each should end if it is left alone. */
  readonly runs = new Map<string, string>();
  readonly cancelled = new Set<string>();
  readonly receipts: Receipt[] = [];
  readonly executions: Execution[] = [];
  readonly bills: Bill[] = [];
  /** The calls that have had their one failure. */
  readonly stumbled = new Set<string>();
  /** What one subscriber saw, as it moved from host to host. */
  readonly heard: Envelope[] = [];
  /** The state that a live host held after each commit that it heard was stored, by the commit's id. */
  readonly liveStates = new Map<string, { value: unknown; context: unknown }>();
  /** What was found wrong at the moment that it happened. */
  readonly breaches: unknown[] = [];
  readonly counts: Record<string, number> = {};
  #ids = 0;

  constructor(seed: number) {
    this.random = new Random(seed);
    this.weather = weatherOf(this.random);
  }

  count(name: string, more = 1) {
    this.counts[name] = (this.counts[name] ?? 0) + more;
  }

  fault(name: Fault) {
    const happens = this.isStormy && this.random.chance(this.weather.rates[name]);
    if (happens) this.count(name);
    return happens;
  }

  /** Mostly short, and now and then long enough for much else to happen first. */
  latency() {
    return this.random.below(this.fault("long delay") ? 1500 : 20);
  }

  /** For what has left its host, and so lands whatever becomes of that. */
  later(milliseconds: number, land: () => unknown) {
    this.underWay++;
    this.clock.after(milliseconds, () => {
      this.underWay--;
      land();
    });
  }

  newId() {
    return `id${++this.#ids}`;
  }
}
