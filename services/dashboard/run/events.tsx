import { History } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { Card } from "../parts/page.tsx";
import { amend, linkToRun, usePlace } from "../parts/place.ts";
import { Rows } from "../parts/rows.tsx";
import { Code, textOfValue } from "../parts/text.tsx";
import { clockTime } from "../parts/time.tsx";
import { type Numbered, placeOf } from "./reel.ts";
import type { ViewProps } from "./view.ts";

export function Events({ run, reel: { events } }: ViewProps): ReactNode {
  const { at, filter = "" } = usePlace().query;
  const chosen = events[Number(at) - 1];
  const json = useMemo(() => chosen && textOfValue({ ...chosen, n: undefined }), [chosen]);

  const words = filter.trim().toLowerCase();
  const found = words ? events.filter(({ type, stream }) => `${type} ${stream}`.toLowerCase().includes(words)) : events;

  function row({ n, at: time, type, stream }: Numbered): ReactNode {
    return (
      <button type="button" className="line" aria-pressed={n === chosen?.n} onClick={() => amend({ at: n })}>
        <span className="n">{n}</span>
        <time>{clockTime(time)}</time>
        <code>{type}</code>
        <small>{placeOf(stream)}</small>
      </button>
    );
  }

  const search = (
    <input
      type="search"
      aria-label="Filter by type or agent"
      placeholder="Filter by type or agent"
      value={filter}
      onChange={({ target }) => amend({ filter: target.value })}
    />
  );
  const travel = chosen && (
    <a className="button" href={linkToRun(run.id, "travel", { at: chosen.n })}>
      <History /> Go to this moment
    </a>
  );

  return (
    <div className="halves">
      <Card title="Events" aside={search}>
        <Rows label="Events, in order" count={found.length} shown={chosen && found.indexOf(chosen)}>
          {(index) => row(found[index] as Numbered)}
        </Rows>
      </Card>
      <Card title={chosen ? `Event ${chosen.n}` : "Event"} aside={travel}>
        {json ? <Code key={at} text={json} /> : <p className="muted">Choose one, to see it as it is in the log.</p>}
      </Card>
    </div>
  );
}
