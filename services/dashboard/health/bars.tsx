import type { ReactNode } from "react";
import type { TrendBucket } from "../../client/index.ts";
import type { Tone } from "../parts/status.tsx";

interface BarsProps {
  label: string;
  buckets: TrendBucket[];
  /** From the bottom up. */
  series: [field: Exclude<keyof TrendBucket, "from">, tone: Tone][];
  format(value: number): string;
}

export function Bars({ label, buckets, series, format }: BarsProps): ReactNode {
  const highest = Math.max(...buckets.map((bucket) => series.reduce((sum, [field]) => sum + bucket[field], 0)));

  return (
    <div className="bars" role="img" aria-label={label}>
      <small>{highest > 0 ? format(highest) : "Nothing in this period"}</small>
      <div>
        {buckets.map((bucket) => (
          <span
            key={bucket.from}
            title={[timeOf(bucket), ...series.map(([field]) => `${field}: ${format(bucket[field])}`)].join("\n")}
          >
            {series
              .filter(([field]) => bucket[field] > 0)
              .map(([field, tone]) => (
                <i key={field} className={tone} style={{ height: `${(100 * bucket[field]) / highest}%` }} />
              ))}
          </span>
        ))}
      </div>
      <p className="row apart">
        <small>{buckets[0] && timeOf(buckets[0])}</small>
        <small>now</small>
      </p>
    </div>
  );
}

function timeOf({ from }: TrendBucket): string {
  return new Date(from).toLocaleString(undefined, {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  });
}
