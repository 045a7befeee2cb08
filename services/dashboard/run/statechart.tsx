import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { isObject, type Json } from "../../../events/json.ts";
import type { Chart } from "../../client/index.ts";
import { Graph } from "../parts/graph.tsx";
import { Answered } from "../parts/notices.tsx";
import { Card } from "../parts/page.tsx";
import { useSession } from "../session/session.ts";

const HEIGHT = 26;

export function Statechart({ kind, state }: { kind: string; state: Json }): ReactNode {
  const { client } = useSession();
  const chart = useQuery({
    queryKey: ["chart", kind],
    queryFn: () => client.chart(kind),
    refetchInterval: false,
    meta: { isCostly: true },
  });
  const lit = pathsIn(state);

  const aside = (
    <output aria-label="State" className="badge busy">
      {lit.at(-1) ?? "its only state"}
    </output>
  );

  return (
    <Card title={`The ${kind}'s statechart`} aside={aside}>
      <Answered query={chart}>{(found) => found.states.length > 0 && <States {...found} lit={lit} />}</Answered>
    </Card>
  );
}

function States({ states, transitions, lit }: Chart & { lit: string[] }): ReactNode {
  // Those that only "any state" leads to would float anywhere, so they stand in a row of their own.
  const isLinked = (id: string): boolean => transitions.some(({ from, to }) => from === id || to === id);
  const loose = states.filter(({ id }) => !isLinked(id));

  const boxes = states
    .filter(({ id }) => isLinked(id))
    .map(({ id, isFinal, fromAnywhere }) => {
      const width = 22 + 7 * id.length;
      const content = (
        <g
          className={`state ${lit.includes(id) ? "lit" : ""} ${isFinal ? "final" : ""} ${fromAnywhere.length > 0 ? "anywhere" : ""}`}
        >
          <title>{fromAnywhere.length > 0 ? `${id}. From any state: ${fromAnywhere.join(", ")}` : id}</title>
          <rect width={width} height={HEIGHT} rx={HEIGHT / 2} />
          <text x={width / 2} y={17}>
            {id}
          </text>
        </g>
      );
      return { id, width, height: HEIGHT, content };
    });

  const arrows = transitions.map(({ from, to, events }) => ({
    from,
    to,
    title: events.join(", ") || "by itself",
    className: lit.includes(from) ? "lit" : "",
  }));

  return (
    <>
      {boxes.length > 0 && (
        <Graph label="States, and the ways between them" direction="TB" gap={34} boxes={boxes} arrows={arrows} />
      )}
      {states.some(({ id, fromAnywhere }) => isLinked(id) && fromAnywhere.length > 0) && (
        <small className="row loose muted">A dashed state can also be reached from any other.</small>
      )}
      {loose.length > 0 && (
        <div className="row loose">
          {boxes.length > 0 && <small className="muted">From any state:</small>}
          {loose.map(({ id, fromAnywhere }) => (
            <span key={id} className={`state ${lit.includes(id) ? "lit" : ""}`} title={fromAnywhere.join(", ")}>
              {id}
            </span>
          ))}
        </div>
      )}
    </>
  );
}

/** Each active state, the outer ones first. */
function pathsIn(value: Json): string[] {
  if (!isObject(value)) return typeof value === "string" ? [value] : [];
  return Object.entries(value).flatMap(([name, inner]) => [name, ...pathsIn(inner).map((path) => `${name}.${path}`)]);
}
