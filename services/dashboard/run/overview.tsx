import type { ReactNode } from "react";
import { Failure, Warning } from "../parts/notices.tsx";
import { Card } from "../parts/page.tsx";
import { linkToRun } from "../parts/place.ts";
import { Value } from "../parts/text.tsx";
import { Plan } from "./plan.tsx";
import { placeOf } from "./reel.ts";
import { Timeline } from "./timeline.tsx";
import type { ViewProps } from "./view.ts";

const MOST_WRITERS = 4;
const TAIL = 400;

export function Overview({ run, reel }: ViewProps): ReactNode {
  const writers = [...reel.drafts].slice(0, MOST_WRITERS);

  return (
    <>
      <Failure error={run.error} />
      {run.warnings.map((warning) => (
        <Warning key={warning}>{warning}</Warning>
      ))}

      {run.output !== null && (
        <Card title="Result">
          <Value value={run.output} />
        </Card>
      )}

      <Plan run={run} reel={reel} />
      <Timeline run={run} reel={reel} />

      {writers.length > 0 && (
        <Card title="Being written">
          {writers.map(([stream, { text, thinking }]) => (
            <div key={stream} className="writer">
              <a href={linkToRun(run.id, "conversation", { agent: stream })}>{placeOf(stream) || run.name}</a>
              <p className="plain writing">{tailOf(text || thinking)}</p>
            </div>
          ))}
        </Card>
      )}
    </>
  );
}

function tailOf(text: string): string {
  return text.length > TAIL ? `…${text.slice(-TAIL)}`.toWellFormed() : text;
}
