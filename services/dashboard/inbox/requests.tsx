import { CircleHelp, Coins, Hand, MessageCircleQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { isObject, type Json } from "../../../events/json.ts";
import type { RunSummary, Wait } from "../../client/index.ts";
import { costText } from "../../text/figures.ts";
import { visible } from "../../text/terminal.ts";
import { Arguments, Diff, Prose } from "../parts/text.tsx";
import { useSettled, When } from "../parts/time.tsx";
import { isTurnOfUser } from "../runs/words.ts";
import { useSession } from "../session/session.ts";
import { Approve, Fund, Reply, Resolve } from "./answers.tsx";

const MOST_SHOWN = 20;
/** For so long after a request appears or moves up, a press was meant for the one that stood there. */
const UNREAD = 600;

const KINDS = {
  approval: { Icon: Hand, roles: ["approver"] },
  message: { Icon: MessageCircleQuestionMark, roles: ["operator", "approver"] },
  unknown: { Icon: CircleHelp, roles: ["approver"] },
  budget: { Icon: Coins, roles: ["operator"] },
} as const;

type Question = Extract<Wait, { kind: keyof typeof KINDS }>;

/** `above` counts what the page lists before them. */
export function Requests({ run, above = 0 }: { run: RunSummary; above?: number }): ReactNode {
  const questions = run.waiting.filter((wait): wait is Question => wait.kind in KINDS && !isTurnOfUser(wait, run));

  return (
    <>
      {questions.slice(0, MOST_SHOWN).map((wait, index) => (
        <Request key={wait.id} wait={wait} run={run} place={above + index} />
      ))}
      {questions.length > MOST_SHOWN && (
        <p className="muted">{questions.length - MOST_SHOWN} more will appear as these are answered.</p>
      )}
    </>
  );
}

function Request({ wait, run, place }: { wait: Question; run: RunSummary; place: number }): ReactNode {
  const { can } = useSession();
  const isSteady = useSettled(place, UNREAD, -1) === place;
  const { Icon, roles } = KINDS[wait.kind];
  const asker = wait.run === run.id ? undefined : wait.run.slice(wait.run.indexOf("/") + 1);

  return (
    <article className="card request stack">
      <div className="row apart">
        <h2>
          <Icon /> {headingOf(wait)}
        </h2>
        <small className="muted">
          {asker}
          {"role" in wait && wait.role && ` Only the role ${wait.role} may answer.`}
          {"expiresAt" in wait && wait.expiresAt && (
            <>
              {" "}
              Expires <When at={wait.expiresAt} />.
            </>
          )}
        </small>
      </div>

      <Matter wait={wait} />
      {roles.some((role) => can(role, run.name)) ? (
        <Answer wait={wait} run={run} isSteady={isSteady} />
      ) : (
        <p className="muted">It takes the role {roles.join(" or ")} to answer.</p>
      )}
    </article>
  );
}

function headingOf(wait: Question): string {
  switch (wait.kind) {
    case "approval":
      return wait.tool ? `Call ${wait.tool}?` : "Approval";
    case "message":
      return "Question";
    case "unknown":
      return `Did ${wait.tool} take effect?`;
    case "budget":
      return `It has reached its cap of ${costText(wait.maxCost)}`;
  }
}

function Matter({ wait }: { wait: Question }): ReactNode {
  switch (wait.kind) {
    case "approval":
      return (
        <>
          <p className={wait.tool ? "plain muted" : "plain"}>
            {visible(wait.tool ? wait.reason.replace(/^[a-z]/, (first) => first.toUpperCase()) : wait.reason)}
          </p>
          <Call tool={wait.tool} input={wait.input} />
        </>
      );
    case "message":
      return <Prose text={wait.question} />;
    case "unknown":
      return (
        <>
          <p className="plain muted">
            The call was started, and no result came back. Look in the other system before you answer.
          </p>
          <Call tool={wait.tool} input={wait.input} />
        </>
      );
    case "budget":
      return (
        <p className="muted">
          {costText(wait.counted)} is spent, and its next call may cost {costText(wait.needs)} or more.
        </p>
      );
  }
}

function Call({ tool, input }: { tool: string | null; input: Json }): ReactNode {
  const { old_text: before, new_text: after, ...others } = isObject(input) ? input : {};
  if (tool !== "edit_file" || typeof before !== "string" || typeof after !== "string")
    return <Arguments input={input} />;

  return (
    <>
      <Arguments input={others} />
      <Diff before={before} after={after} />
    </>
  );
}

function Answer({ wait, ...rest }: { wait: Question; run: RunSummary; isSteady: boolean }): ReactNode {
  switch (wait.kind) {
    case "approval":
      return <Approve wait={wait} {...rest} />;
    case "message":
      return <Reply request={wait.id} run={rest.run} label="Your answer" />;
    case "unknown":
      return <Resolve wait={wait} {...rest} />;
    case "budget":
      return <Fund wait={wait} {...rest} />;
  }
}
