import type { Receipt } from "../../commands/letter.ts";
import type { Envelope } from "../../events/envelope.ts";
import { openSqliteLog } from "../../infra/log/sqlite.ts";
import { VirtualClock } from "../support/virtual-clock.ts";
import { Random } from "./random.ts";

export interface Execution {
  tool: string;
  /** Names the call: no two calls in a simulation have the same. */
  label: string;
  key: string;
}

/** All that outlives a host: time, the log, and what was seen to happen. */
export class World {
  readonly random: Random;
  /** The runs that this seed starts from outside. */
  readonly runs: string[] = [];
  readonly clock = new VirtualClock();
  readonly log = openSqliteLog(":memory:");
  readonly dead = new Set<string>();
  /** Faults happen only during the storm. */
  isStormy = true;

  readonly executions: Execution[] = [];
  /** The labels of the flaky calls that have had their one failure. */
  readonly stumbled = new Set<string>();
  readonly receipts: Receipt[] = [];
  readonly cancelled = new Set<string>();
  /** What one subscriber saw, as it moved from host to host. */
  readonly heard: Envelope[] = [];
  /** The state that a live host held for each commit, by the commit's id. */
  readonly liveStates = new Map<string, string>();
  /** The output limits of all requests to the model, added up. */
  allowedTokens = 0;
  #ids = 0;

  constructor(seed: number) {
    this.random = new Random(seed);
  }

  fault(probability: number) {
    return this.isStormy && this.random.chance(probability);
  }

  /** Mostly short, and now and then long enough for much else to happen first. */
  latency() {
    return this.fault(0.05) ? this.random.below(1500) : this.random.below(20);
  }

  newId() {
    return `id${++this.#ids}`;
  }
}
