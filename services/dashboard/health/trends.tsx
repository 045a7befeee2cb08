import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { formatDuration } from "../../../events/duration.ts";
import type { Stats, TrendBucket, TrendSpan } from "../../client/index.ts";
import { costText } from "../../text/figures.ts";
import { Answered } from "../parts/notices.tsx";
import { Card, Table, Tabs } from "../parts/page.tsx";
import { linkTo, usePlace } from "../parts/place.ts";
import { useSession } from "../session/session.ts";
import { Bars } from "./bars.tsx";

const SPANS: Record<TrendSpan, string> = { "1h": "Hour", "24h": "Day", "7d": "Week", "30d": "Month" };
const MOST_ROWS = 12;

export function Trends(): ReactNode {
  const { client } = useSession();
  const asked = usePlace().query.span ?? "";
  const span = Object.hasOwn(SPANS, asked) ? (asked as TrendSpan) : "24h";

  const figures = useQuery({
    queryKey: ["trends", span],
    queryFn: () => Promise.all([client.trends(span), client.stats({ since: span })]),
    placeholderData: keepPreviousData,
    refetchInterval: 30_000,
    meta: { isCostly: true },
  });

  const tabs = Object.entries(SPANS).map(([each, label]) => ({
    label,
    link: linkTo(["health"], { span: each }),
    isCurrent: each === span,
  }));

  return (
    <>
      <Tabs label="Period" look="segments" tabs={tabs} />
      <Answered query={figures}>
        {([buckets, stats]) => (
          <>
            <Charts buckets={buckets} />
            {stats.length > 0 && <Leaders stats={stats} />}
          </>
        )}
      </Answered>
    </>
  );
}

function Charts({ buckets }: { buckets: TrendBucket[] }): ReactNode {
  const total = (field: "cost" | "completed" | "failed"): number =>
    buckets.reduce((sum, bucket) => sum + bucket[field], 0);
  const endings = `${total("completed").toLocaleString()} completed, ${total("failed").toLocaleString()} failed`;

  return (
    <div className="halves">
      <Card title="Cost" aside={<b>{costText(total("cost"))}</b>}>
        <Bars
          label={`Cost over time, ${costText(total("cost"))} in all`}
          buckets={buckets}
          series={[["cost", "busy"]]}
          format={costText}
        />
      </Card>
      <Card title="Runs and failures" aside={<b>{endings}</b>}>
        <Bars
          label={`Runs over time: ${endings}`}
          buckets={buckets}
          series={[
            ["failed", "bad"],
            ["completed", "good"],
          ]}
          format={(count) => count.toLocaleString()}
        />
      </Card>
    </div>
  );
}

function Leaders({ stats }: { stats: Stats[] }): ReactNode {
  const first = stats
    .toSorted((a, b) => b.failed - a.failed || (b.cost ?? 0) - (a.cost ?? 0) || b.count - a.count)
    .slice(0, MOST_ROWS);

  const rows = first.map(({ by, name, count, failureRate, cost, p95 }) => ({
    key: `${by} ${name}`,
    cells: [
      name,
      by === "agent" ? "agent or workflow" : by,
      count.toLocaleString(),
      failureRate === null ? "" : `${Math.round(100 * failureRate)}%`,
      p95 === null ? "" : formatDuration(p95),
      by === "tool" ? "" : costText(cost),
    ],
  }));

  return (
    <Card title="What fails and costs the most">
      <Table
        label="Failures and cost"
        head={["Name", "Kind", "Runs or calls#", "Failed#", "Time, p95#", "Cost#"]}
        rows={rows}
      />
    </Card>
  );
}
