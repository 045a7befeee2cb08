// What a plugin can add beneath the runs: a place for the log, a bus, or a taker of metrics.
import { z } from "zod";
import { parsed } from "../../../commands/validation.ts";
import type { Cluster, ClusterOptions } from "../../../infra/cluster/port.ts";
import type { Log } from "../../../infra/log/port.ts";

const BUILT_IN_SCHEMES = [
  "postgres",
  "postgresql",
  "esdb",
  "esdb+discover",
  "kurrentdb",
  "kurrentdb+discover",
  "nats",
  "tls",
];

export interface AdapterOptions {
  /** It is used when TROUPE_STORE or TROUPE_BUS begins with `NAME://`. */
  name: string;
  log?(url: string): Promise<Log>;
  bus?(url: string, options: ClusterOptions): Promise<Cluster>;
}

export interface Adapter extends AdapterOptions {
  readonly defines: "adapter";
}

/** One observation. Its labels have few values: never a run's id, nor any text of a user's. */
export interface Metric {
  name: string;
  value: number;
  labels: Record<string, string>;
}

export interface MetricSinkOptions {
  name: string;
  /** It is called on the path of a run, so it must not block. What it throws is logged, and stops nothing. */
  record(metric: Metric): unknown;
  /** As the process closes, or the plugin is reloaded. */
  close?(): unknown;
}

export interface MetricSink extends MetricSinkOptions {
  readonly defines: "sink";
}

const callback = z.custom((value) => typeof value === "function", "must be a function");

const AdapterShape = z
  .strictObject({
    name: z
      .string()
      .regex(/^[a-z][a-z\d+.-]{0,39}$/, "must be the scheme of an address, such as redis")
      .refine((name) => !BUILT_IN_SCHEMES.includes(name), "is one of Troupe's own"),
    log: callback.optional(),
    bus: callback.optional(),
  })
  .refine(({ log, bus }) => log ?? bus, 'needs "log" or "bus"');

const SinkShape = z.strictObject({ name: z.string().min(1), record: callback, close: callback.optional() });

export function defineAdapter(options: AdapterOptions): Adapter {
  parsed(AdapterShape, options, `adapter "${options?.name}"`);
  return { ...options, defines: "adapter" };
}

export function defineMetricSink(options: MetricSinkOptions): MetricSink {
  parsed(SinkShape, options, `metric sink "${options?.name}"`);
  return { ...options, defines: "sink" };
}

/** The scheme of an address, if only a plugin could know it. */
export function foreignScheme(url: string | undefined): string | undefined {
  const scheme = /^\s*([a-z][a-z\d+.-]*):\/\//i.exec(url ?? "")?.[1]?.toLowerCase();
  return scheme === undefined || BUILT_IN_SCHEMES.includes(scheme) ? undefined : scheme;
}

export function adapterFor(url: string, adapters: readonly Adapter[]): Adapter | undefined {
  return adapters.find(({ name }) => name === foreignScheme(url));
}
