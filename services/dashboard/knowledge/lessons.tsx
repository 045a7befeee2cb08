import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import type { Memory } from "../../client/index.ts";
import { clip } from "../../text/clip.ts";
import { Careful } from "../parts/forms.tsx";
import { Answered, Empty, Failure } from "../parts/notices.tsx";
import { Page } from "../parts/page.tsx";
import { amend, linkToRun, usePlace } from "../parts/place.ts";
import { useSettled, When } from "../parts/time.tsx";
import { useAction } from "../session/queries.ts";
import { useSession } from "../session/session.ts";

const MOST_SHOWN = 500;

export function Lessons(): ReactNode {
  const { client, can } = useSession();
  const typed = usePlace().query.subject;
  const subject = useSettled(typed, 250);

  const lessons = useQuery({
    queryKey: ["lessons", subject],
    queryFn: () => client.lessons({ subject, limit: MOST_SHOWN }),
    placeholderData: keepPreviousData,
  });
  const remove = useAction((gateway, id: string) => gateway.removeLesson(id, { subject }));

  const item = ({ id, text, about, run, at }: Memory): ReactNode => (
    <li key={id} className="row apart whole">
      <div className="stack tight">
        <p className="plain">{text}</p>
        <small className="muted">
          <When at={at} />
          {run && (
            <>
              , from <a href={linkToRun(run)}>{clip(about ?? run, 90)}</a>
            </>
          )}
        </small>
      </div>
      {can("operator") && (
        <Careful question="Forget it?" onConfirm={() => remove.mutate(id)}>
          Remove
        </Careful>
      )}
    </li>
  );

  const owner = (
    <input
      type="search"
      aria-label="Subject"
      placeholder="Those of one subject"
      value={typed ?? ""}
      onChange={({ target }) => amend({ subject: target.value })}
    />
  );

  return (
    <Page
      title="Lessons"
      lead="What goals have learned. Later goals are reminded of those that bear on them."
      actions={owner}
      width="narrow"
    >
      <Failure error={remove.error} />
      <Answered query={lessons}>
        {(all) =>
          all.length === 0 ? (
            <Empty Icon={Lightbulb} title="No lessons yet">
              Each goal may leave up to three when it ends.
            </Empty>
          ) : (
            <ul className="card items">{all.map(item)}</ul>
          )
        }
      </Answered>
    </Page>
  );
}
