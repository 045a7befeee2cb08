import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { DocumentStatus } from "../../client/index.ts";
import { Careful } from "../parts/forms.tsx";
import { Answered, Failure } from "../parts/notices.tsx";
import { Card, Table } from "../parts/page.tsx";
import { Badge } from "../parts/status.tsx";
import { useAction } from "../session/queries.ts";
import { useSession } from "../session/session.ts";

const MOST_SHOWN = 200;
const ORDER = ["failed", "skipped", "indexed"];

export function Documents({ base, isSettled }: { base: string; isSettled: boolean }): ReactNode {
  const { client, can } = useSession();
  const [words, setWords] = useState("");

  const documents = useQuery({
    queryKey: ["documents", base, isSettled],
    queryFn: () => client.documents(base),
    placeholderData: keepPreviousData,
    refetchInterval: isSettled ? false : 1500,
  });
  const remove = useAction((gateway, source: string) =>
    gateway.send({ type: "knowledge.remove", to: base, data: { sources: [source] } }),
  );

  function list(all: DocumentStatus[]): ReactNode {
    const found = all
      .filter(({ source }) => source.toLowerCase().includes(words.toLowerCase()))
      .sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));

    const rows = found.slice(0, MOST_SHOWN).map(({ source, status, reason, passages }) => ({
      key: source,
      cells: [
        source,
        <span key="status">
          <Badge status={status} /> {reason}
        </span>,
        passages.toLocaleString(),
        <Careful key="remove" question="Remove it?" onConfirm={() => remove.mutate(source)}>
          Remove
        </Careful>,
      ],
    }));

    return (
      <>
        <Table
          label="Documents"
          head={["Document", "Status", "Passages#", ...(can("operator") ? ["Action#"] : [])]}
          rows={rows}
        />
        {found.length > MOST_SHOWN && (
          <p className="muted">{(found.length - MOST_SHOWN).toLocaleString()} more. Narrow them down by name.</p>
        )}
      </>
    );
  }

  const aside = (
    <div className="row">
      {!isSettled && <Badge status="running">indexing</Badge>}
      <input
        type="search"
        aria-label="Filter documents by name"
        placeholder="Filter by name"
        value={words}
        onChange={({ target }) => setWords(target.value)}
      />
    </div>
  );

  return (
    <Card title="Documents" aside={aside}>
      <Failure error={remove.error} />
      <Answered query={documents}>{list}</Answered>
    </Card>
  );
}
