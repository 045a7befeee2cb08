import type { ReactNode } from "react";
import { costText } from "../../text/figures.ts";
import { Empty } from "../parts/notices.tsx";
import { Card, Figures, Table } from "../parts/page.tsx";
import { type EventOf, placeOf } from "./reel.ts";
import type { ViewProps } from "./view.ts";

const MOST_ROWS = 100;

type Paid = EventOf<"agent.replied" | "agent.compacted">;

export function Cost({ run, reel }: ViewProps): ReactNode {
  const { usage, maxCost } = run;
  const all: Paid[] = [...reel.all("agent.replied"), ...reel.all("agent.compacted")];
  const paid = all.filter(({ isCopy }) => !isCopy);

  return (
    <>
      <Figures
        items={[
          ["Spent", costText(usage.cost)],
          ["Cap", maxCost === null ? "None" : costText(maxCost)],
          ["Tokens read", usage.input.toLocaleString()],
          ["Tokens written", usage.output.toLocaleString()],
        ]}
      />
      {all.length > paid.length && (
        <p className="muted">
          {all.length - paid.length} replies were copied from its original, and not paid for again.
        </p>
      )}

      {paid.length === 0 ? (
        <Empty title="It has paid for no reply" />
      ) : (
        <>
          <Shares by="Agent" paid={paid} nameOf={({ stream }) => placeOf(stream) || run.name} />
          <Shares by="Model" paid={paid} nameOf={({ data }) => data.model} />
        </>
      )}
    </>
  );
}

function Shares({ by, paid, nameOf }: { by: string; paid: Paid[]; nameOf(event: Paid): string }): ReactNode {
  const shares = new Map<string, { replies: number; input: number; output: number; cost: number | null }>();

  for (const event of paid) {
    const { replies = 0, input = 0, output = 0, cost = 0 } = shares.get(nameOf(event)) ?? {};
    const { usage, cost: price } = event.data;

    shares.set(nameOf(event), {
      replies: replies + 1,
      input: input + usage.input,
      output: output + usage.output,
      cost: cost === null || price === null ? null : cost + price,
    });
  }

  const dearest = [...shares]
    .sort(([, a], [, b]) => (b.cost ?? 0) - (a.cost ?? 0) || b.input - a.input)
    .slice(0, MOST_ROWS);
  const rows = dearest.map(([name, { replies, input, output, cost }]) => ({
    key: name,
    cells: [name, ...[replies, input, output].map((count) => count.toLocaleString()), costText(cost)],
  }));

  return (
    <Card title={`By ${by.toLowerCase()}`} aside={shares.size > MOST_ROWS && <small>The dearest {MOST_ROWS}</small>}>
      <Table label={`Cost by ${by}`} head={[by, "Replies#", "Read#", "Written#", "Cost#"]} rows={rows} />
    </Card>
  );
}
