// Cost and failures over time, as SQL that both databases take.
import { z } from "zod";
import type { Cell } from "../../infra/views/port.ts";
import { timeOf } from "../runs/waits.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

const SPANS = {
  "1h": { count: 30, width: 2 * MINUTE },
  "24h": { count: 24, width: HOUR },
  "7d": { count: 28, width: 6 * HOUR },
  "30d": { count: 30, width: DAY },
};

export const TrendSpan = z.enum(["1h", "24h", "7d", "30d"]);
export type TrendSpan = z.infer<typeof TrendSpan>;

export const TrendBucket = z.object({
  from: z.string(),
  cost: z.number().describe("Dollars, for the model calls that ended in it and whose price is known."),
  completed: z.int().describe("Runs, without their children."),
  failed: z.int().describe("Those that were rejected too."),
});
export type TrendBucket = z.infer<typeof TrendBucket>;

export function trendsOver(span: TrendSpan, now: number): { text: string; read(rows: Cell[][]): TrendBucket[] } {
  const { count, width } = SPANS[span];
  const start = (Math.floor(now / width) - count + 1) * width;

  const place = `floor((ended_at - ${start}) / ${width}) AS place`;
  const text = `
    SELECT place, sum(cost), sum(completed), sum(failed) FROM (
      SELECT ${place}, coalesce(cost, 0) AS cost, 0 AS completed, 0 AS failed FROM calls WHERE ended_at >= ${start}
      UNION ALL
      SELECT ${place}, 0, CASE WHEN status = 'completed' THEN 1 ELSE 0 END,
        CASE WHEN status IN ('failed', 'rejected') THEN 1 ELSE 0 END
      FROM runs WHERE parent IS NULL AND ended_at >= ${start}
    ) AS items GROUP BY place`;

  function read(rows: Cell[][]): TrendBucket[] {
    return Array.from({ length: count }, (_, index) => {
      const [, cost = 0, completed = 0, failed = 0] = rows.find(([at]) => Number(at) === index)?.map(Number) ?? [];
      return { from: timeOf(start + index * width), cost: Number(cost.toFixed(8)), completed, failed };
    });
  }
  return { text, read };
}
