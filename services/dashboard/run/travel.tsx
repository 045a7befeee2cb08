import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, GitFork } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { RemoteStill } from "../../client/index.ts";
import { Answered, Loading } from "../parts/notices.tsx";
import { Card } from "../parts/page.tsx";
import { amend, usePlace } from "../parts/place.ts";
import { Code, Fold, textOfValue } from "../parts/text.tsx";
import { clockTime, useSettled } from "../parts/time.tsx";
import { useSession } from "../session/session.ts";
import { Fork } from "./fork.tsx";
import { Prompt } from "./prompt.tsx";
import { placeOf } from "./reel.ts";
import { Statechart } from "./statechart.tsx";
import type { ViewProps } from "./view.ts";

export function Travel({ run, reel }: ViewProps): ReactNode {
  const { client, can } = useSession();
  const [isForking, setIsForking] = useState(false);

  // The address follows the slider only once that rests: browsers limit how often it may change.
  const linked = Math.trunc(Number(usePlace().query.at)) || undefined;
  const [dragged, setDragged] = useState<number>();
  const rested = useSettled(dragged, 120);

  useEffect(() => void (rested !== undefined && amend({ at: rested })), [rested]);
  useEffect(() => setDragged(linked), [linked]);

  const { stops } = reel;
  const last = reel.events.length;
  const within = (n: number | undefined): number => Math.max(1, Math.min(n ?? stops.at(-1) ?? 1, last));
  const [at, asked] = [within(dragged ?? linked), within(linked)];
  const event = reel.events[at - 1];

  const still = useQuery({
    queryKey: ["still", run.id, asked],
    queryFn: ({ signal }) => client.run(run.id).at(asked, { signal }),
    enabled: last > 0 && (reel.isCaughtUp || asked === linked),
    placeholderData: keepPreviousData,
    staleTime: Number.POSITIVE_INFINITY,
    refetchInterval: ({ state }) => state.error !== null && 2000,
    meta: { isCostly: true },
  });

  /** It holds the slider still, which otherwise follows a live run. */
  function toggleFork(): void {
    amend({ at });
    setIsForking(!isForking);
  }

  if (!event) return <Loading />;

  return (
    <>
      <div className="card stack">
        <div className="scrubber">
          <button
            type="button"
            className="icon"
            aria-label="Event before"
            onClick={() => setDragged(stops.findLast((n) => n < at) ?? at)}
          >
            <ChevronLeft />
          </button>
          <input
            type="range"
            aria-label="Event"
            aria-valuetext={`${at} of ${last}, ${event.type}`}
            min={0}
            max={stops.length - 1}
            value={stops.findLastIndex((n) => n <= at)}
            onChange={({ target }) => setDragged(stops[target.valueAsNumber])}
          />
          <button
            type="button"
            className="icon"
            aria-label="Event after"
            onClick={() => setDragged(stops.find((n) => n > at) ?? at)}
          >
            <ChevronRight />
          </button>
        </div>

        <div className="row apart">
          <div className="facts">
            <b>
              Event {at.toLocaleString()} of {last.toLocaleString()}
            </b>
            <code>{event.type}</code>
            <span>{placeOf(event.stream) || run.name}</span>
            <time>{clockTime(event.at)}</time>
          </div>
          {can("operator", run.name) && run.kind !== "undo" && !reel.parent && (
            <button type="button" aria-expanded={isForking} onClick={toggleFork}>
              <GitFork /> Fork from here
            </button>
          )}
        </div>
        {isForking && still.data?.n === at && <Fork key={at} run={run} still={still.data} />}
      </div>

      <Answered query={still}>{(found) => <Scene still={found} isStale={found.n !== at} />}</Answered>
    </>
  );
}

function Scene({ still, isStale }: { still: RemoteStill; isStale: boolean }): ReactNode {
  const { kind, state, request, data, context } = still;

  return (
    <div className="halves" aria-busy={isStale}>
      <Statechart kind={kind} state={state} />

      <div className="stack">
        {request && <Prompt request={request} />}
        <Card title="The event">
          <Code text={textOfValue(data)} />
          <Fold summary={`All that the ${kind} held after it`}>
            <Code text={textOfValue(context)} />
          </Fold>
        </Card>
      </div>
    </div>
  );
}
