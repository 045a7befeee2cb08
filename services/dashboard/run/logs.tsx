import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Node } from "../../progress/node.ts";
import { clip } from "../../text/clip.ts";
import { Answered } from "../parts/notices.tsx";
import { Card } from "../parts/page.tsx";
import { linkToRun } from "../parts/place.ts";
import { Rows } from "../parts/rows.tsx";
import { Mark } from "../parts/status.tsx";
import { Code } from "../parts/text.tsx";
import { clockTime } from "../parts/time.tsx";
import { useSession } from "../session/session.ts";
import type { Line } from "./reel.ts";
import type { ViewProps } from "./view.ts";

export function Logs({ run, reel: { lines } }: ViewProps): ReactNode {
  const { client } = useSession();
  const logged = useQuery({ queryKey: ["run", run.id, "logs"], queryFn: () => client.run(run.id).logs() });

  function row({ n, at, node, mark, note }: Line): ReactNode {
    return (
      <a className="line" href={linkToRun(run.id, "events", { at: n })}>
        <time>{clockTime(at)}</time>
        <Mark status={mark === "running" ? "started" : mark} />
        <b>{clip(trailOf(node), 120)}</b>
        <small>{clip(note, 300)}</small>
      </a>
    );
  }

  return (
    <>
      <Card title="What happened">
        <Rows label="What happened, in order" count={lines.length}>
          {(index) => row(lines[index] as Line)}
        </Rows>
      </Card>

      <Card title="The process's log">
        <Answered query={logged}>
          {(entries) =>
            entries.length === 0 ? (
              <p className="muted">
                This process has logged nothing about the run. It would log takeovers, lost calls and other trouble, and
                with TROUPE_LOG=debug each commit. Other hosts keep their own logs.
              </p>
            ) : (
              <Code
                text={entries
                  .map(
                    ({ time, level, msg, run: _, ...rest }) =>
                      `${clockTime(time)} ${level} ${msg} ${JSON.stringify(rest)}`,
                  )
                  .join("\n")}
              />
            )
          }
        </Answered>
      </Card>
    </>
  );
}

function trailOf({ parent, label }: Node): string {
  return parent?.parent ? `${trailOf(parent)} › ${label}` : label;
}
