import { Monitor } from "../metrics/monitor.ts";
import type { Base } from "./base.ts";

/** Only a host is scraped, so only a host loads Prometheus's client. */
export async function openMonitor(base: Base): Promise<Monitor> {
  const { prometheusRegistry } = await import("../../infra/metrics/prometheus.ts");
  return new Monitor(base, prometheusRegistry);
}
