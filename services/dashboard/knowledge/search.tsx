import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Form } from "../parts/forms.tsx";
import { Answered } from "../parts/notices.tsx";
import { amend, usePlace } from "../parts/place.ts";
import { useSession } from "../session/session.ts";

export function Search({ base }: { base: string }): ReactNode {
  const { client } = useSession();
  const { query = "" } = usePlace().query;

  // With an embedding model, each search is paid for.
  const results = useQuery({
    queryKey: ["search", base, query],
    queryFn: () => client.search(base, query),
    enabled: query !== "",
    refetchInterval: false,
    refetchOnWindowFocus: false,
    meta: { isCostly: true },
  });

  return (
    <>
      <Form
        className="filters"
        onSubmit={(entries) => (entries.query === query ? results.refetch() : amend({ query: entries.query }))}
      >
        <input
          name="query"
          type="search"
          aria-label={`Search ${base}`}
          placeholder={`Search ${base}, as an agent would`}
          defaultValue={query}
        />
        <button type="submit">Search</button>
      </Form>

      {query !== "" && (
        <Answered query={results}>
          {(passages) =>
            passages.length === 0 ? (
              <p className="muted">No passage matches.</p>
            ) : (
              <ol className="card items" aria-label="Passages, best first">
                {passages.map(({ citation, heading, text, score }) => (
                  <li key={citation + text} className="stack tight">
                    <div className="row apart">
                      <b>{citation}</b>
                      <small className="muted">
                        {[heading, `score ${score.toPrecision(2)}`].filter(Boolean).join(" · ")}
                      </small>
                    </div>
                    <p className="plain">{text}</p>
                  </li>
                ))}
              </ol>
            )
          }
        </Answered>
      )}
    </>
  );
}
