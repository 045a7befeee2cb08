import type { Call } from "../../commands/letter.ts";
import type { ModelCall } from "../../commands/model.ts";
import { providerSubject } from "../../commands/provider.ts";
import type { Commit } from "../../events/commit.ts";
import type { Clock } from "../../infra/clock/port.ts";
import type { Liveness, Presence } from "../../infra/presence/port.ts";
import type { Views } from "../../infra/views/port.ts";
import type { Append } from "../../services/kernel/host.ts";
import { Meter } from "../../services/metrics/meter.ts";
import type { Base } from "../../services/system/base.ts";
import { Reloader } from "../../services/system/reloader.ts";
import { type Services, servicesOn } from "../../services/system/services.ts";
import { Troupe } from "../../services/system/troupe.ts";
import { scriptedModel } from "../support/scripted-model.ts";
import { faultyBus } from "./faulty-bus.ts";
import { faultyLog } from "./faulty-log.ts";
import { HostClock } from "./host-clock.ts";
import { modelOn, notePayer } from "./model.ts";
import { toolsOn } from "./tools.ts";
import type { World } from "./world.ts";

/** The folder never changes, so nothing need look at it again. */
const STILL: Clock = { now: () => 0, after: () => () => {} };

/** The real system, on a clock, a log connection, a bus and a view of its peers that can all fail. */
export class Host {
  readonly id: string;
  readonly clock: HostClock;
  services!: Services;
  troupe!: Troupe;
  isDraining = false;
  readonly #world: World;
  readonly #onAppend: () => void;
  readonly #sent = new Set<string>();
  #asked = 0;

  constructor(world: World, onAppend: () => void) {
    this.id = world.newId();
    this.clock = new HostClock(world.clock);
    this.#world = world;
    this.#onAppend = onAppend;
  }

  get isDead() {
    return this.#world.dead.has(this.id);
  }

  get isOpen() {
    return this.troupe !== undefined && !this.isDead && !this.isDraining;
  }

  get isBusy() {
    return this.#asked > 0 || this.troupe.hasWorkInFlight;
  }

  /** A host that cannot reach the log as it starts gives up, and counts as dead. */
  async start(shared: Base, views: Views) {
    const log = faultyLog(this.#world, this.clock, (commit) => this.#sending(commit));
    const { capacity } = this.#world.weather;

    try {
      this.services = await servicesOn(this.#baseOn(shared), { capacity, adapters: { log, views } });
      this.troupe = new Troupe(this.services, "simulation");
    } catch (error) {
      if (!String(error).includes("simulated")) this.#world.breaches.push(error);
      this.crash();
    }
  }

  /** A host goes on with what it was asked, though its client may have given up. */
  work<Answer>(ask: (host: Host) => Promise<Answer>) {
    this.#asked++;
    return ask(this).finally(() => this.#asked--);
  }

  crash() {
    this.#world.dead.add(this.id);
    this.clock.isStopped = true;
  }

  drain() {
    this.isDraining = true;
    this.troupe.close().catch((error) => this.#world.breaches.push(error));
  }

  #baseOn(shared: Base): Base {
    const [world, clock] = [this.#world, this.clock];
    const project = Object.assign(Object.create(shared.project), { runnable: toolsOn(world, clock) });
    const { connect, connectEmbedder } = scriptedModel(modelOn(world, clock));

    const observe = ({ commit, after }: Append) => after && world.liveStates.set(commit.id, after.state);
    const onSent = (subject: string, request: unknown) =>
      subject.startsWith(providerSubject("")) && notePayer(request as Call<ModelCall>);

    return {
      ...shared,
      project,
      clock,
      connect,
      connectEmbedder,
      bus: faultyBus(world, { clock, onSent, work: (task) => this.work(task) }),
      presence: this.#presence(),
      newId: () => world.newId(),
      meter: Object.assign(new Meter({ ...shared, clock }), { observe }),
      reloader: new Reloader(new Map(), { ...shared, clock: STILL, load: async () => project }),
    };
  }

  #sending({ id, stream, changes, events }: Commit) {
    const quarantine = events.find(({ type }) => type === "actor.quarantined");
    if (quarantine) this.#world.breaches.push(new Error(`${stream} was quarantined: ${quarantine.data.reason}`));

    if (this.isDraining && !this.#sent.has(id) && changes.some(([move]) => move === "start")) {
      this.#world.breaches.push(new Error(`a draining host started a call of ${stream}`));
    }

    this.#sent.add(id);
    this.#onAppend();
  }

  #presence(): Presence {
    const world = this.#world;

    function check(other: string): Liveness {
      if (world.dead.has(other)) return world.fault("unnoticed death") ? "alive" : world.weather.death;
      return world.fault("false suspicion") ? "suspect" : "alive";
    }

    return { host: this.id, announce() {}, close: () => this.crash(), check };
  }
}
