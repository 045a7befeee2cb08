import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { Inbox as Tray } from "lucide-react";
import type { ReactNode } from "react";
import type { RunSummary } from "../../client/index.ts";
import { Answered, Empty } from "../parts/notices.tsx";
import { Page } from "../parts/page.tsx";
import { linkToRun } from "../parts/place.ts";
import { When } from "../parts/time.tsx";
import { kindOf, titleOf } from "../runs/words.ts";
import { useSession } from "../session/session.ts";
import { Requests } from "./requests.tsx";

const MOST_RUNS = 100;

export function useInbox(): UseQueryResult<RunSummary[]> {
  const { client } = useSession();
  return useQuery({ queryKey: ["inbox"], queryFn: () => client.inbox({ limit: MOST_RUNS }) });
}

export function Inbox(): ReactNode {
  return (
    <Page title="Inbox" lead="What runs are asking of a person, oldest first." width="narrow">
      <Answered query={useInbox()}>
        {(runs) => (
          <>
            {runs.length === 0 && (
              <Empty Icon={Tray} title="Nothing needs you">
                Approvals, questions and unknown outcomes appear here.
              </Empty>
            )}
            {runs.map((run, index) => (
              <div key={run.id} className="stack tight">
                <p className="from">
                  <a href={linkToRun(run.id)}>{titleOf(run)}</a>
                  <small>
                    {kindOf(run)} · {run.id} · started <When at={run.startedAt} />
                  </small>
                </p>
                <Requests run={run} above={runs.slice(0, index).flatMap(({ waiting }) => waiting).length} />
              </div>
            ))}
            {runs.length === MOST_RUNS && <p className="muted">More will appear as these are answered.</p>}
          </>
        )}
      </Answered>
    </Page>
  );
}
