export type Attributes = Record<string, string | number | boolean | string[] | undefined>;

/** A piece of work that has ended. Ids are in hexadecimal, and times in milliseconds since 1970. */
export interface Span {
  traceId: string;
  spanId: string;
  parentId: string | undefined;
  name: string;
  kind: "internal" | "client";
  startedAt: number;
  endedAt: number;
  attributes: Attributes;
  failure?: { message?: string };
}

export const PROTOCOLS = ["http/protobuf", "http/json", "grpc"] as const;

/** Where spans go, and as whose. */
export interface Collector {
  url: string;
  protocol: (typeof PROTOCOLS)[number];
  headers: Record<string, string>;
  isCompressed: boolean;
  /** Milliseconds for one batch, its retries included. */
  timeout: number;
  /** Milliseconds that a span may wait for others to join its batch. */
  delay: number;
  /** How many spans may wait. Any more are dropped. */
  room: number;
  /** How many go in one request. */
  batch: number;
  /** The share of traces that is kept. Every host picks the same ones. */
  ratio: number;
  resource: Record<string, string>;
}

export interface Exporter {
  /** Never waits, and never fails for want of a collector. */
  send(span: Span): void;
  /** Resolves once what is waiting has been sent or given up. */
  close(): Promise<void>;
}

/** `onResult` hears of each batch, with the error if it was lost. */
export type OpenExporter = (collector: Collector, onResult: (error?: Error) => void) => Promise<Exporter>;
