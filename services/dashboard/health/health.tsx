import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { formatDuration } from "../../../events/duration.ts";
import type { Vitals } from "../../client/index.ts";
import { Answered, Failure } from "../parts/notices.tsx";
import { Card, Figures, Page, Table } from "../parts/page.tsx";
import { Badge } from "../parts/status.tsx";
import { When } from "../parts/time.tsx";
import { useSession } from "../session/session.ts";
import { Trends } from "./trends.tsx";

export function Health(): ReactNode {
  const { client } = useSession();
  const vitals = useQuery({
    queryKey: ["vitals"],
    queryFn: () => client.vitals(),
    refetchInterval: 3000,
    meta: { isCostly: true },
  });

  return (
    <Page title="Health">
      <Answered query={vitals}>
        {(found) => (
          <>
            <Failure error={found.troubles.join("\n")} />
            {found.troubles.length === 0 && <Headlines {...found} />}
            <Circuits {...found} />
            {found.isCluster && found.troubles.length === 0 && <Cluster {...found} />}
            <Trends />
          </>
        )}
      </Answered>
    </Page>
  );
}

function Headlines({ isCluster, hosts, actors, queues, deadLetters, lag }: Vitals): ReactNode {
  const queued = queues.reduce((sum, { waiting }) => sum + waiting, actors.waiting);

  return (
    <Figures
      items={[
        ["Hosts", isCluster ? hosts.length : "No cluster"],
        ["Actors at work", actors.working.toLocaleString()],
        ["Waiting for a host", queued.toLocaleString()],
        ["Dead letters", deadLetters.length],
        ["Views behind by", formatDuration(lag)],
      ]}
    />
  );
}

function Circuits({ models, breakers }: Vitals): ReactNode {
  const rows = [...models, ...breakers].map(({ name, state, until, error }) => ({
    key: name,
    cells: [name, <Badge key="state" status={state} />, until && <When key="until" at={until} />, error],
  }));

  return (
    <Card title="Providers and cooldowns">
      {rows.length === 0 ? (
        <p className="muted">No model has been called yet.</p>
      ) : (
        <Table label="Providers" head={["Name", "State", "Cooldown ends", "Why"]} rows={rows} />
      )}
    </Card>
  );
}

function Cluster({ hosts, queues, deadLetters }: Vitals): ReactNode {
  const hostRows = hosts.map(({ host, name, status, since, actors }) => ({
    key: host,
    cells: [name, <Badge key="status" status={status} />, <When key="since" at={since} />, shareOf(actors)],
  }));
  const letterRows = deadLetters.map(({ n, at, type, to, error }) => ({
    key: String(n),
    cells: [n, <When key="at" at={at} />, type, to, error],
  }));

  return (
    <>
      <Card title="Hosts">
        {hosts.length === 0 ? (
          <Failure error="No host is running. Start one with: troupe host" />
        ) : (
          <Table label="Hosts" head={["Process", "Status", "Started", "Hosts"]} rows={hostRows} />
        )}
      </Card>

      <Card title="Queues">
        {queues.length === 0 ? (
          <p className="muted">No command is waiting.</p>
        ) : (
          <Table
            label="Queues"
            head={["Kind", "Commands#"]}
            rows={queues.map(({ name, waiting }) => ({ key: name, cells: [name, waiting.toLocaleString()] }))}
          />
        )}
      </Card>

      <Card title="Dead letters" aside={deadLetters.length > 0 && <code>troupe dead-letters --resend N</code>}>
        {deadLetters.length === 0 ? (
          <p className="muted">No command was turned down with nobody listening.</p>
        ) : (
          <Table label="Dead letters" head={["N", "When", "Type", "To", "Why"]} rows={letterRows} />
        )}
      </Card>
    </>
  );
}

function shareOf(actors: string[]): string {
  const tools = actors.filter((name) => name.startsWith("tool:"));
  const rest = actors.filter((name) => !name.startsWith("tool:"));

  return (tools.length > 3 ? [...rest, `${tools.length} tools`] : actors).join(", ");
}
