import { messageOf } from "../../events/failure.ts";
import type { Clock } from "../../infra/clock/port.ts";
import { orElse } from "../../infra/clock/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Exposition } from "../../infra/metrics/port.ts";
import { type Base, closeBase, type InnerOptions, openBase } from "./base.ts";
import { takeDuties } from "./duties.ts";
import { openMonitor } from "./metrics.ts";
import { closeServices, type Services, servicesOn } from "./services.ts";
import { ToolHost } from "./tools.ts";

const ANSWER_WITHIN = 2000;

/** A process that does whatever work there is for its share, until it is drained. */
export interface Host {
  base: Base;
  /** Absent on a host that has no log. */
  services?: Services;
  /** Why it cannot work just now. Empty if it can. */
  troubles(): Promise<string[]>;
  /** In Prometheus's text format. */
  metrics(): Promise<Exposition>;
  drain(grace: number): Promise<void>;
}

/** With `drives: "none"` it does no work, and only keeps up with the folder and the log. */
export async function openHost(options: InnerOptions): Promise<Host> {
  const base = await openBase({ drives: "all", ...options });
  const { cluster, share, clock } = base;
  const monitor = await openMonitor(base);
  const busTroubles = (): string[] => (cluster?.outage ? [cluster.outage.message] : []);

  // Tools run what a model asks for, so their host is better off without the keys to the log.
  if (cluster && base.drives === "all" && share.kinds.size === 0) {
    const tools = new ToolHost(base);
    const duties = await takeDuties(base, cluster);
    base.reloader.watch();
    return {
      base,
      troubles: async () => busTroubles(),
      metrics: () => monitor.scrape(),
      drain: (grace) =>
        duties
          .drain(grace)
          .then(() => tools.close())
          .then(() => closeBase(base)),
    };
  }

  const services = await servicesOn(base, options);
  if (base.drives === "none" && base.project.settings.isProject) base.reloader.watch();

  const logTroubles = probe(services.log, clock);

  return {
    base,
    services,
    troubles: async () => [...(await logTroubles()), ...busTroubles()],
    metrics: () => monitor.scrape(services),
    drain: (grace) => closeServices(services, grace),
  };
}

/** One question at a time, however often it is asked while the log is away. */
function probe(log: Log, clock: Clock): () => Promise<string[]> {
  let asking: Promise<string[]> | undefined;

  return () => {
    asking ??= log
      .head()
      .then(
        () => [],
        (error: unknown) => [messageOf(error)],
      )
      .finally(() => {
        asking = undefined;
      });

    return orElse(clock, ANSWER_WITHIN, asking, ["The log does not answer."]);
  };
}
