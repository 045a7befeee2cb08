import type { ReactNode } from "react";
import { formatDuration } from "../../../events/duration.ts";
import type { Node } from "../../progress/node.ts";
import { clip } from "../../text/clip.ts";
import { Loading } from "../parts/notices.tsx";
import { Card } from "../parts/page.tsx";
import { linkToRun } from "../parts/place.ts";
import { Rows } from "../parts/rows.tsx";
import { lookOf, Mark } from "../parts/status.tsx";
import { useNow } from "../parts/time.tsx";
import type { Reel } from "./reel.ts";
import type { ViewProps } from "./view.ts";

const INDENT = 16;

export function Timeline({ run, reel }: ViewProps): ReactNode {
  const { root } = reel.tree;
  const now = useNow(500, run.endedAt === null);
  if (!root) return <Loading />;

  const rows = flattened(root);
  const worked = workClock(run, reel);
  const start = worked(root.startedAt ?? now);
  const last = root.endedAt ?? (run.endedAt ? Date.parse(run.endedAt) : now);
  const share = (time: number): number => (100 * time) / Math.max(1, worked(last) - start);

  function row({ node, depth }: { node: Node; depth: number }): ReactNode {
    const { mark, label, note, gist, role } = node;
    const startedAt = node.startedAt === undefined ? undefined : worked(node.startedAt);
    const endedAt = worked(node.endedAt ?? last);

    return (
      <a className="span" href={linkToNode(node, run.id, reel)}>
        <span className="label" style={{ paddingLeft: Math.min(depth, 8) * INDENT }}>
          <Mark status={mark} />
          <b>{clip(label, 80)}</b>
          <small>{clip(note || gist || role, 160)}</small>
        </span>
        <span className="track">
          {startedAt !== undefined && (
            <i
              className={lookOf(mark)[0]}
              style={{ left: `${share(startedAt - start)}%`, width: `${share(endedAt - startedAt)}%` }}
            />
          )}
        </span>
        <small className="took">{startedAt !== undefined && formatDuration(Math.max(0, endedAt - startedAt))}</small>
      </a>
    );
  }

  return (
    <Card title="Timeline" aside={!reel.isCaughtUp && <Loading />}>
      <Rows label="Agents, steps and calls" count={rows.length}>
        {(index) => row(rows[index] as { node: Node; depth: number })}
      </Rows>
    </Card>
  );
}

/** Leaves out the time between a run and its fork. */
function workClock({ forkOf, startedAt }: ViewProps["run"], reel: Reel): (time: number) => number {
  const shared = forkOf && reel.events[forkOf.at - 1];
  if (!shared) return (time) => time;

  const [cut, forked] = [Date.parse(shared.at), Date.parse(startedAt)];
  return (time) => (time <= cut ? time : cut + Math.max(0, time - forked));
}

/** An agent has its conversation to show, and anything else its last event. */
export function linkToNode({ path, lastEvent }: Node, run: string, reel: Reel): string | undefined {
  if (reel.of(path)[0]?.type === "agent.started") return linkToRun(run, "conversation", { agent: path });
  return lastEvent === undefined ? undefined : linkToRun(run, "events", { at: lastEvent });
}

function flattened(node: Node, depth = 0, rows: { node: Node; depth: number }[] = []): typeof rows {
  rows.push({ node, depth });
  for (const child of node.children) flattened(child, depth + 1, rows);
  return rows;
}
