import type { Views } from "../../infra/views/port.ts";
import type { Base } from "../../services/system/base.ts";
import { Host } from "./host.ts";
import { emptyViews } from "./views.ts";
import type { World } from "./world.ts";

const MOST_STRIKES = 12;
const LONGEST_FREEZE = 4000;
const LONGEST_JUMP = 10_000;

/** The hosts of one seed, and what befalls them. One that goes is replaced. */
export class Fleet {
  readonly #hosts: Host[] = [];
  readonly #world: World;
  readonly #base: Base;
  readonly #sharedViews: Views | undefined;
  #strikes = 0;

  constructor(world: World, base: Base) {
    this.#world = world;
    this.#base = base;
    this.#sharedViews = world.weather.sharesViews ? emptyViews() : undefined;

    for (let count = 0; count < world.weather.hosts; count++) void this.#add();
  }

  /** Those that take commands. A frozen one does, and is slow to answer. */
  get open() {
    return this.#hosts.filter(({ isOpen }) => isOpen);
  }

  /** Whether none is starting, draining or frozen. */
  get isSteady() {
    return this.#hosts.every(({ isDead, isOpen, clock }) => isDead || (isOpen && !clock.isFrozen));
  }

  /** The time of day on the clock that is furthest ahead. */
  get latestTime() {
    return Math.max(...this.#hosts.map(({ clock }) => clock.now()));
  }

  setClocks(time: number) {
    for (const { clock } of this.#hosts) clock.offset = time - this.#world.clock.now();
  }

  stop() {
    for (const host of this.#hosts) host.crash();
  }

  async #add(): Promise<void> {
    const { random, weather } = this.#world;
    const host: Host = new Host(this.#world, () => this.#maybeStrike(host));

    host.clock.offset = random.below(2 * weather.skew) - weather.skew;
    this.#hosts.push(host);

    await host.start(this.#base, this.#sharedViews ?? emptyViews());
    if (host.isDead && this.#world.breaches.length === 0) return this.#add();
  }

  /** Mostly it is the host that is writing: before its append lands, before it hears, or in the calls that follow. */
  #maybeStrike(writer: Host) {
    const { random, weather, clock, isStormy } = this.#world;
    if (!isStormy || this.#strikes === MOST_STRIKES || !random.chance(weather.strikeRate)) return;

    const victim = random.chance(0.8) ? writer : random.pick(this.open);
    this.#strikes++;
    clock.after(random.below(random.pick([40, 400])), () => victim?.isOpen && this.#strike(victim));
  }

  #strike(host: Host) {
    const { random, weather, isStormy } = this.#world;
    if (!isStormy) return;

    const strike = random.pick(weather.strikes);
    this.#world.count(strike);

    if (strike === "freeze") {
      host.clock.freeze(random.below(LONGEST_FREEZE));
    } else if (strike === "clock jump") {
      host.clock.offset += random.below(2 * LONGEST_JUMP) - LONGEST_JUMP;
    } else {
      host[strike]();
      void this.#add();
    }
  }
}
