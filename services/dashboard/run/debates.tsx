import type { ReactNode } from "react";
import type { Ballot } from "../../../events/debate.ts";
import { isObject, type Json } from "../../../events/json.ts";
import { type Opinion, Plan } from "../../../events/plan.ts";
import { Empty } from "../parts/notices.tsx";
import { Card } from "../parts/page.tsx";
import { Badge } from "../parts/status.tsx";
import { Value } from "../parts/text.tsx";
import { type Numbered, placeOf } from "./reel.ts";
import type { ViewProps } from "./view.ts";

const MOST_SHOWN = 20;
const CAUSES = { objection: "Security objects", side_effects: "it would change things", always: "one was asked for" };

/** A goal's plans with their reviews and decisions, and each debate round by round. */
export function Debates({ reel }: ViewProps): ReactNode {
  const openings = [...reel.all("orchestrator.started"), ...reel.all("debate.started")]
    .sort((a, b) => a.n - b.n)
    .slice(0, MOST_SHOWN);
  if (openings.length === 0) return <Empty title="Nothing has been debated" />;

  return openings.map(({ type, stream }) => (
    <Card key={stream} title={type === "debate.started" ? `Debate: ${placeOf(stream)}` : "The plan and its review"}>
      <div className="debate">
        {reel.of(stream).map((event) => (
          <Entry key={event.n} event={event} />
        ))}
      </div>
    </Card>
  ));
}

function Entry({ event: { type, data } }: { event: Numbered }): ReactNode {
  switch (type) {
    case "debate.started": {
      const members = data.definition.members.map(({ name }) => name).join(", ");
      return (
        <p className="muted plain">
          {data.matter.type === "plan" ? `Among ${members}.` : `${data.goal}\nAmong ${members}.`}
        </p>
      );
    }
    case "debate.round.started":
    case "debate.ballot.called":
      return <h3>Round {data.round}</h3>;
    case "debate.vote.called":
      return <h3>Vote</h3>;

    case "orchestrator.planned":
      return <Proposal by="The Planner proposes" proposal={data.plan as Json} />;
    case "debate.proposed":
      return <Proposal by="Proposal" proposal={data.proposal} />;

    case "orchestrator.reviewed":
      return <Voice member="security" said={data.opinion} />;
    case "debate.reviewed":
    case "debate.voted":
      return <Voice member={data.member} said={data.opinion} />;
    case "debate.ballot.cast":
      return <Voice member={data.member} said={data.ballot} />;
    case "debate.member.failed":
      return <Voice member={data.member} said={{ choice: null, reason: data.error.message }} />;

    case "orchestrator.decided":
      return data.by === "review" && <Outcome {...data} />;
    case "orchestrator.debate.opened":
      return <p className="muted">It goes to a debate, below, because {CAUSES[data.reason]}.</p>;
    case "debate.completed":
    case "debate.rejected":
      return <Outcome {...data.output} />;
  }
}

function Proposal({ by, proposal }: { by: string; proposal: Json }): ReactNode {
  const plan = isObject(proposal) ? Plan.safeParse(proposal).data : undefined;

  return (
    <div className="proposal stack tight">
      <b>{by}</b>
      {plan ? <p>{plan.summary}</p> : <Value value={proposal} />}
      {plan && (
        <ol>
          {plan.steps.map(({ id, task, tools }) => (
            <li key={id}>
              <b>{id}</b> {task} {tools.length > 0 && <code>{tools.join(", ")}</code>}
            </li>
          ))}
        </ol>
      )}
    </div>
  );
}

function Voice({ member, said }: { member: string; said: Opinion | Ballot }): ReactNode {
  const stance =
    "approve" in said ? (
      <Badge status={said.approve ? "approved" : "failed"}>
        {said.approve ? "yes" : `no, ${said.severity} severity`}
      </Badge>
    ) : (
      <Badge status={said.choice === null ? "skipped" : "approved"}>{said.choice ?? "no vote"}</Badge>
    );

  return (
    <div className="voice">
      <div className="row apart">
        <b>{member}</b> {stance}
      </div>
      <p className="plain muted">{said.reason}</p>
    </div>
  );
}

function Outcome({ approved, reason }: { approved: boolean; reason: string }): ReactNode {
  return (
    <p className="row">
      <Badge status={approved ? "approved" : "rejected"} /> {reason}
    </p>
  );
}
