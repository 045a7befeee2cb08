import { useQuery } from "@tanstack/react-query";
import { Columns2 } from "lucide-react";
import type { ReactNode } from "react";
import { costText } from "../../text/figures.ts";
import { Requests } from "../inbox/requests.tsx";
import { Careful } from "../parts/forms.tsx";
import { Answered, Boundary, Failure, Warning } from "../parts/notices.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { go, linkTo, linkToRun } from "../parts/place.ts";
import { Badge } from "../parts/status.tsx";
import { useNow, When } from "../parts/time.tsx";
import { durationOf, kindOf, titleOf, waitInWords } from "../runs/words.ts";
import { useAction } from "../session/queries.ts";
import { useSession } from "../session/session.ts";
import { Conversation } from "./conversation.tsx";
import { Cost } from "./cost.tsx";
import { Debates } from "./debates.tsx";
import { Errors } from "./errors.tsx";
import { Events } from "./events.tsx";
import { Logs } from "./logs.tsx";
import { Overview } from "./overview.tsx";
import { Travel } from "./travel.tsx";
import { useReel } from "./use-reel.ts";
import type { ViewProps } from "./view.ts";

const VIEWS = [
  { name: "overview", label: "Overview", View: Overview },
  { name: "conversation", label: "Conversation", View: Conversation },
  { name: "debate", label: "Debate", View: Debates },
  { name: "travel", label: "Time travel", View: Travel },
  { name: "cost", label: "Cost", View: Cost },
  { name: "errors", label: "Errors", View: Errors },
  { name: "logs", label: "Logs", View: Logs },
  { name: "events", label: "Events", View: Events },
];

export function RunPage({ id, view }: { id: string; view: string | undefined }): ReactNode {
  const { client } = useSession();
  const { reel, error } = useReel(id);
  const summary = useQuery({ queryKey: ["run", id], queryFn: () => client.run(id).summary() });

  return <Answered query={summary}>{(run) => <Run run={run} reel={reel} view={view} error={error} />}</Answered>;
}

function Run({
  run,
  reel,
  view,
  error,
}: ViewProps & { view: string | undefined; error: Error | undefined }): ReactNode {
  const current = view ?? (run.kind === "conversation" || run.kind === "agent" ? "conversation" : "overview");
  const { View } = VIEWS.find(({ name }) => name === current) ?? { View: Overview };

  const counts: Record<string, number> = { errors: reel.failures.length, events: reel.events.length };
  const isOffered: Record<string, boolean> = {
    conversation: reel.all("agent.started").length > 0,
    debate: reel.all("debate.started").length + reel.all("orchestrator.decided").length > 0,
  };
  const tabs = VIEWS.filter(({ name }) => name === current || (isOffered[name] ?? true)).map(({ name, label }) => ({
    label,
    link: linkToRun(run.id, name),
    isCurrent: name === current,
    count: counts[name],
  }));

  return (
    <Page title={titleOf(run)} lead={<Facts run={run} reel={reel} />} actions={<Actions run={run} reel={reel} />}>
      <Failure error={error} />
      {run.status === "interrupted" && (
        <Warning>No process is driving this run. It goes on when one does: troupe host, or troupe resume.</Warning>
      )}
      {run.waiting
        .filter(({ kind }) => ["timer", "cooldown", "host"].includes(kind))
        .slice(0, 3)
        .map((wait) => (
          <Warning key={wait.id}>
            {waitInWords(wait)}. {"reason" in wait && wait.reason}
          </Warning>
        ))}
      {View !== Conversation && <Requests run={run} />}

      <Tabs label="Views of the run" tabs={tabs} />
      <Boundary resetsOn={current}>
        <View run={run} reel={reel} />
      </Boundary>
    </Page>
  );
}

function Facts({ run, reel }: ViewProps): ReactNode {
  const { id, status, usage, forkOf, startedAt, endedAt } = run;
  const now = useNow(1000, endedAt === null);

  return (
    <div className="facts">
      <output aria-label="Status">
        <Badge status={status} />
      </output>
      <span>{kindOf(run)}</span>
      <code>{id}</code>
      <When at={startedAt} />
      <span>{durationOf(run, now)}</span>
      <span>{costText(usage.cost)}</span>
      {reel.parent && <a href={linkToRun(reel.parent)}>Part of {reel.parent}</a>}
      {forkOf && (
        <a href={linkToRun(forkOf.run, "travel", { at: forkOf.at })}>
          Fork of {forkOf.run} at event {forkOf.at}
        </a>
      )}
    </div>
  );
}

function Actions({ run, reel }: ViewProps): ReactNode {
  const { can } = useSession();
  const { id, name, kind, status, endedAt, forkOf } = run;

  const act = useAction(async (client, action: "cancel" | "undo" | "release") => {
    if (action === "cancel") await client.run(id).cancel();
    if (action === "undo") go(linkToRun((await client.run(id).undo()).id));
    if (action === "release") await client.send({ type: "run.release", to: id });
  });

  return (
    <>
      <Failure error={act.error} />
      <a className="button" href={linkTo(["compare"], forkOf ? { a: forkOf.run, b: id } : { a: id })}>
        <Columns2 /> Compare
      </a>
      {status === "quarantined" && can("admin") && (
        <button type="button" onClick={() => act.mutate("release")}>
          Try it on today's code
        </button>
      )}
      {can("operator", name) && endedAt === null && status !== "cancelling" && (
        <Careful question="Stop it for good?" onConfirm={() => act.mutate("cancel")}>
          Cancel run
        </Careful>
      )}
      {can("operator", name) && endedAt !== null && kind !== "undo" && !reel.parent && (
        <Careful question="Take back its calls?" onConfirm={() => act.mutate("undo")}>
          Undo
        </Careful>
      )}
    </>
  );
}
