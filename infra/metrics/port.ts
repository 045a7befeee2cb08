export interface Family {
  type: "counter" | "gauge" | "histogram";
  help: string;
  labels: readonly string[];
  /** The upper bounds of a histogram's buckets. */
  buckets?: readonly number[];
}

export interface Exposition {
  contentType: string;
  text: string;
}

/** Keeps the figures of one host, beside those of its process, for a monitor to fetch. */
export interface Registry<Name extends string> {
  /** Adds to a counter, sets a gauge, or gives a histogram one more sample. */
  record(name: Name, value: number, labels?: Record<string, string>): void;
  expose(): Promise<Exposition>;
}

export type OpenRegistry = <Name extends string>(families: Record<Name, Family>) => Registry<Name>;
