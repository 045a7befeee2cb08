// The figures of `troupe stats`, as SQL that both databases take.
import { z } from "zod";
import { parsed } from "../../commands/validation.ts";
import type { Cell } from "../../infra/views/port.ts";
import { boundsOf, PERIOD, type Period } from "../runs/period.ts";

const By = z.enum(["agent", "model", "tool"]);
type By = z.infer<typeof By>;

/** The period is that of a run's start, or of a call's end. */
export interface StatsQuery extends Period {
  /** The default is all three. */
  by?: By;
}

export const Stats = z
  .object({
    by: By,
    name: z.string(),
    count: z.int(),
    failed: z.int(),
    failureRate: z.number().nullable().describe("From 0 to 1, among those that have ended and were not cancelled."),
    input: z.number().describe("Tokens. A run's are its own, without its children's."),
    output: z.number(),
    cost: z.number().nullable().describe("Dollars, or null if the price of any reply is unknown."),
    p50: z.number().nullable().describe("Milliseconds, by nearest rank."),
    p95: z.number().nullable(),
  })
  .describe("The runs of one agent or workflow, or the calls to one model or tool.");
export type Stats = z.infer<typeof Stats>;

export const StatsFilters = z.strictObject({ by: By.optional(), ...PERIOD });

const callsTo = (column: string): string => `
  SELECT ${column} AS name, input_tokens, output_tokens, cost,
    CASE WHEN error IS NULL THEN 0 WHEN error <> 'cancelled' THEN 1 END AS failed,
    CASE WHEN error IS NULL OR error <> 'cancelled' THEN duration_ms END AS took
  FROM calls WHERE ${column} IS NOT NULL AND ended_at BETWEEN $1 AND $2`;

/** `failed` is null for what has no verdict. A run that a fork took over midway has no duration of its own. */
const ITEMS: Record<By, string> = {
  agent: `
    SELECT agent AS name, input_tokens, output_tokens, cost,
      CASE WHEN status = 'failed' THEN 1 WHEN status IN ('completed', 'rejected') THEN 0 END AS failed,
      CASE WHEN copied IS NULL AND status <> 'cancelled' THEN duration_ms END AS took
    FROM runs WHERE coalesce(copied, '') <> 'whole' AND started_at BETWEEN $1 AND $2`,
  model: callsTo("model"),
  tool: callsTo("tool"),
};

export function statsSql(query: StatsQuery, now: number): { text: string; values: Cell[] } {
  const { by, ...period } = parsed(StatsFilters, query, "stats");
  const { atLeast = 0, atMost = Number.MAX_SAFE_INTEGER } = boundsOf(period, now) ?? {};

  const groups = (by ? [by] : By.options).map(figuresBy);
  return { text: `${groups.join(" UNION ALL ")} ORDER BY 1, 3 DESC, 2`, values: [atLeast, atMost] };
}

/** Takes a row of the answer to `statsSql`. */
export function statsOf(row: Cell[]): Stats {
  const [by, name, count, failed, judged, input, output, cost, p50, p95] = row as [
    ...[By, string],
    ...[number, number, number, number, number],
    ...[number | null, number | null, number | null],
  ];

  const failureRate = judged > 0 ? failed / judged : null;
  return { by, name, count, failed, failureRate, input, output, cost: cost && Number(cost.toFixed(8)), p50, p95 };
}

function figuresBy(by: By): string {
  const percentile = (percent: number): string => `min(CASE WHEN place * 100 >= timed * ${percent} THEN took END)`;

  return `
    SELECT '${by}', name, count(*), coalesce(sum(failed), 0), count(failed), sum(input_tokens), sum(output_tokens),
      CASE WHEN count(cost) = count(*) THEN sum(cost) END, ${percentile(50)}, ${percentile(95)}
    FROM (
      SELECT *, row_number() OVER (PARTITION BY name ORDER BY took NULLS LAST) AS place,
        count(took) OVER (PARTITION BY name) AS timed
      FROM (${ITEMS[by]}) AS items
    ) AS ranked GROUP BY name`;
}
