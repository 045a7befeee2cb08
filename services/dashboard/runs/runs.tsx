import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { List, Search } from "lucide-react";
import type { ReactNode } from "react";
import type { Client, RunSummary } from "../../client/index.ts";
import { costText } from "../../text/figures.ts";
import { Answered, Empty } from "../parts/notices.tsx";
import { Page } from "../parts/page.tsx";
import { amend, linkTo, linkToRun, type Place, usePlace } from "../parts/place.ts";
import { Badge, lookOf } from "../parts/status.tsx";
import { useNow, useSettled, When } from "../parts/time.tsx";
import { useCatalogue } from "../session/queries.ts";
import { useSession } from "../session/session.ts";
import { durationOf, kindOf, noteOn, titleOf } from "./words.ts";

const PAGE = 50;
const STATUSES = [
  "unfinished",
  "running",
  "waiting",
  "completed",
  "failed",
  "rejected",
  "cancelled",
  "interrupted",
  "quarantined",
];

export function Runs(): ReactNode {
  const { client, canEver } = useSession();
  const { text, status, name, after } = usePlace().query;
  const filters = { text: useSettled(text, 200), status, name, after };
  const runs = useQuery({
    queryKey: ["runs", filters],
    queryFn: () => search(client, filters),
    placeholderData: keepPreviousData,
  });

  const none =
    text || status || name || after ? (
      <Empty Icon={Search} title="No run matches">
        <a href={linkTo(["runs"])}>Show all runs</a>
      </Empty>
    ) : (
      <Empty Icon={List} title="No runs yet">
        They appear here as they start, from this page, the command line or any program.
        {canEver("operator") && (
          <a className="button primary" href={linkTo(["new"])}>
            Start the first
          </a>
        )}
      </Empty>
    );

  return (
    <Page title="Runs">
      <Filters />
      <Answered query={runs}>{(found) => (found.length === 0 ? none : <RunList runs={found} />)}</Answered>

      <div className="row apart">
        <span>{after && <a href={linkTo(["runs"], { text, status, name })}>← Newest</a>}</span>
        {(runs.data?.length ?? 0) >= PAGE && (
          <a href={linkTo(["runs"], { text, status, name, after: runs.data?.at(-1)?.id })}>Older →</a>
        )}
      </div>
    </Page>
  );
}

function Filters(): ReactNode {
  const { text = "", status = "", name = "" } = usePlace().query;
  const { agents = [], workflows = [] } = useCatalogue().data ?? {};
  const names = new Set([...[...agents, ...workflows].map((each) => each.name), ...(name ? [name] : [])]);

  return (
    <search className="filters">
      <input
        type="search"
        aria-label="Search runs"
        placeholder="Search by task, name or id"
        value={text}
        onChange={({ target }) => amend({ text: target.value, after: undefined })}
      />
      <select
        aria-label="Status"
        value={status}
        onChange={({ target }) => amend({ status: target.value, after: undefined })}
      >
        <option value="">Any status</option>
        {STATUSES.map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
      <select
        aria-label="Agent or workflow"
        value={name}
        onChange={({ target }) => amend({ name: target.value, after: undefined })}
      >
        <option value="">Any agent or workflow</option>
        {[...names].map((each) => (
          <option key={each}>{each}</option>
        ))}
      </select>
    </search>
  );
}

function RunList({ runs }: { runs: RunSummary[] }): ReactNode {
  const now = useNow(
    1000,
    runs.some(({ endedAt }) => endedAt === null),
  );

  return (
    <ul className="card runs" aria-label="Runs">
      {runs.map((run) => (
        <li key={run.id}>
          <a href={linkToRun(run.id)}>
            <span className="status">
              <Badge status={run.status} />
            </span>
            <span className="what">
              <b>{titleOf(run)}</b>
              <small>
                {kindOf(run)} · {run.id}
                {run.forkOf && ` · fork of ${run.forkOf.run}`}
              </small>
            </span>
            <span className={`note ${lookOf(run.status)[0]}`}>{noteOn(run)}</span>
            <span className="numbers">
              <span>{costText(run.usage.cost)}</span>
              <span>{durationOf(run, now)}</span>
              <When at={run.startedAt} />
            </span>
          </a>
        </li>
      ))}
    </ul>
  );
}

function search(client: Client, { status, ...rest }: Place["query"]): Promise<RunSummary[]> {
  return client.runs({ ...rest, status: status as RunSummary["status"], limit: PAGE });
}
