import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { Family, OpenRegistry } from "./port.ts";

/** Gauges that are named like counters, which promtool refuses. Each is only the sum of another. */
const MISNAMED = ["nodejs_active_handles_total", "nodejs_active_requests_total", "nodejs_active_resources_total"];

type Recorder = (labels: Record<string, string>, value: number) => void;

/** Never prom-client's global registry, which belongs to the program that embeds Troupe. */
export const prometheusRegistry: OpenRegistry = (families) => {
  const register = new Registry();
  const recorders = new Map(
    Object.entries<Family>(families).map(([name, family]) => [name, recorderOf(name, family, register)]),
  );

  collectDefaultMetrics({ register });
  for (const name of MISNAMED) register.removeSingleMetric(name);

  return {
    record: (name, value, labels = {}) => recorders.get(name)?.(labels, value),
    expose: async () => ({ contentType: register.contentType, text: await register.metrics() }),
  };
};

function recorderOf(name: string, { type, help, labels, buckets = [] }: Family, register: Registry): Recorder {
  const options = { name, help, labelNames: labels, registers: [register] };

  if (type === "counter") {
    const counter = new Counter(options);
    return (given, value) => counter.inc(given, value);
  }

  if (type === "histogram") {
    const histogram = new Histogram({ ...options, buckets: [...buckets] });
    return (given, value) => histogram.observe(given, value);
  }

  // A gauge without labels would read 0 before anything has been measured.
  const gauge = new Gauge(options);
  gauge.remove({});
  return (given, value) => gauge.set(given, value);
}
