import { type Clock, sleep } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Presence } from "../../infra/presence/port.ts";
import { openSqliteViews } from "../../infra/views/sqlite.ts";
import { createServices, type Services } from "../../services/system/services.ts";
import { Troupe } from "../../services/system/troupe.ts";
import { scriptedModel } from "../support/scripted-model.ts";
import { modelFor, pluginsFor } from "./workload.ts";
import type { World } from "./world.ts";

/** The real system, on a clock, a log connection and a view of its peers that can all fail. */
export class Host {
  readonly id: string;
  readonly views = openSqliteViews(":memory:");
  services!: Services;
  troupe!: Troupe;
  isDraining = false;
  readonly #world: World;
  #thawsAt = 0;
  #stopWatching: (() => void)[] = [];

  constructor(world: World) {
    this.id = world.newId();
    this.#world = world;
  }

  get isDead() {
    return this.#world.dead.has(this.id);
  }

  /** All that a host does waits for this clock, so stopping it stops the host. */
  readonly clock: Clock = {
    now: () => this.#world.clock.now(),

    after: (milliseconds, task) => {
      const { clock } = this.#world;
      const run = () => {
        if (clock.now() < this.#thawsAt) cancel = clock.after(this.#thawsAt - clock.now(), run);
        else if (!this.isDead) task();
      };

      let cancel = clock.after(milliseconds, run);
      return () => cancel();
    },
  };

  async start(dir: string) {
    const world = this.#world;
    const { connect } = scriptedModel(modelFor(world, this.clock));

    this.services = await createServices({
      dir,
      env: { TROUPE_MODEL: "script/simulated,script/stand-by" },
      drives: "all",
      plugins: pluginsFor(world, this.clock),
      adapters: {
        log: this.#log(),
        views: this.views,
        clock: this.clock,
        presence: this.#presence(),
        newId: () => world.newId(),
        connect,
      },
    });
    this.troupe = new Troupe(this.services, "simulation");
    return this;
  }

  crash() {
    this.#world.dead.add(this.id);
    for (const stop of this.#stopWatching) stop();
  }

  freeze(milliseconds: number) {
    this.#thawsAt = this.clock.now() + milliseconds;
  }

  drain() {
    this.isDraining = true;
    void this.troupe.close();
  }

  #presence(): Presence {
    const world = this.#world;

    return {
      host: this.id,
      announce() {},
      close: () => this.crash(),
      check(other) {
        if (world.dead.has(other)) return world.fault(0.3) ? "alive" : "suspect";
        return world.fault(0.1) ? "suspect" : "alive";
      },
    };
  }

  #log(): Log {
    const world = this.#world;
    const { log } = world;
    const travel = () => sleep(this.clock, world.latency());

    /** The answer is old by the time that it arrives, and sometimes it does not. */
    async function ask<Answer>(question: () => Promise<Answer>) {
      const answer = await question();
      await travel();
      if (world.fault(0.02)) throw new Error("simulated: no answer");
      return answer;
    }

    return {
      id: log.id,
      erase: (tombstones) => ask(() => log.erase(tombstones)),
      read: (stream, after) => ask(() => log.read(stream, after)),
      readAll: (after, options) => ask(() => log.readAll(after, options)),
      head: () => ask(() => log.head()),
      blob: (root, hash) => log.blob(root, hash),
      close: async () => {},

      // Once it is sent, an append arrives or is lost whatever becomes of its host, and may arrive very late.
      append: (commit, blobs) =>
        new Promise((resolve, reject) => {
          const isLost = world.fault(0.03);
          const timesOut = isLost || world.fault(0.08);
          if (timesOut) this.clock.after(world.latency(), () => reject(new Error("simulated: timed out")));
          if (isLost) return;

          world.clock.after(world.latency(), async () => {
            const appended = await log.append(commit, blobs);
            if (!timesOut) this.clock.after(world.latency(), () => resolve(appended));
          });
        }),

      watch: (listener) => {
        const stop = log.watch((notice) => {
          if (!world.fault(0.1)) this.clock.after(world.isStormy ? 200 : 0, () => listener(notice));
        });
        this.#stopWatching.push(stop);
        return stop;
      },
    };
  }
}
