import type { Clock } from "../../infra/clock/port.ts";
import { orElse } from "../../infra/clock/port.ts";
import type { Exposition, OpenRegistry, Registry } from "../../infra/metrics/port.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Tracker } from "../projections/tracker.ts";
import { FAMILIES, type FamilyName } from "./families.ts";
import type { Meter } from "./meter.ts";

/** Metrics are wanted most while a database is away, so a scrape waits no longer for one. */
const PATIENCE = 1000;

interface Stateful {
  kernel: Kernel;
  projector: Tracker;
}

/** Adds up what the meter measures, and reads the host's gauges when it is asked. */
export class Monitor {
  readonly #registry: Registry<FamilyName>;
  readonly #clock: Clock;
  #asking: Promise<number> | undefined;

  constructor({ meter, clock }: { meter: Meter; clock: Clock }, open: OpenRegistry) {
    this.#registry = open(FAMILIES);
    this.#clock = clock;

    meter.attach({
      name: "prometheus",
      record: ({ name, value, labels }) => this.#registry.record(familyOf(name), value, labels),
    });
  }

  /** A host that has only tools has no kernel and no views. */
  async scrape(stateful?: Stateful): Promise<Exposition> {
    if (stateful) {
      this.#registry.record("troupe_projection_lag_seconds", (await this.#lagOf(stateful.projector)) / 1000);

      const { load, room } = stateful.kernel;
      this.#registry.record("troupe_actors_in_memory", load.actors);
      this.#registry.record("troupe_effects_in_flight", load.effects);
      this.#registry.record("troupe_slots_free", room);
    }
    return this.#registry.expose();
  }

  /** NaN if it cannot be told. One question at a time, however often it is asked. */
  #lagOf(projector: Tracker): Promise<number> {
    this.#asking ??= projector
      .lag()
      .catch(() => Number.NaN)
      .finally(() => {
        this.#asking = undefined;
      });

    return orElse(this.#clock, PATIENCE, this.#asking, Number.NaN);
  }
}

/** Times go into histograms, and all else is added up. */
function familyOf(metric: string): FamilyName {
  return `troupe_${metric}${metric.endsWith("_seconds") ? "" : "_total"}` as FamilyName;
}
