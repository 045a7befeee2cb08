import { CircleCheck } from "lucide-react";
import type { ReactNode } from "react";
import { Empty, Warning } from "../parts/notices.tsx";
import { Card } from "../parts/page.tsx";
import { linkToRun } from "../parts/place.ts";
import { Code } from "../parts/text.tsx";
import { clockTime } from "../parts/time.tsx";
import { placeOf } from "./reel.ts";
import type { ViewProps } from "./view.ts";

const MOST_SHOWN = 100;

export function Errors({ run, reel: { failures } }: ViewProps): ReactNode {
  const { warnings, findings } = run;
  if (failures.length + warnings.length === 0) return <Empty Icon={CircleCheck} title="Nothing has gone wrong" />;

  return (
    <>
      {warnings.map((warning) => (
        <Warning key={warning}>{warning}</Warning>
      ))}

      {findings.map(({ run: diagnosis, finding, guidance }) => (
        <Card key={diagnosis + finding} title="Diagnosis">
          <p className="plain">{finding}</p>
          <p className="plain muted">{guidance}</p>
        </Card>
      ))}

      {failures.length > MOST_SHOWN && <p className="muted">These are the last {MOST_SHOWN}. Events has them all.</p>}
      {failures.slice(-MOST_SHOWN).map(({ n, at, stream, type, data, failure }) => {
        const where = [placeOf(stream), "step" in data && data.step, "tool" in data && data.tool]
          .filter(Boolean)
          .join(" › ");
        const link = (
          <a href={linkToRun(run.id, "travel", { at: n })}>
            Event {n}, at {clockTime(at)}
          </a>
        );

        return (
          <Card key={n} title={`${where || run.name}: ${failure.code}`} aside={link}>
            <Code text={failure.message} />
            <small className="muted">{type}</small>
          </Card>
        );
      })}
    </>
  );
}
