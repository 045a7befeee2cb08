import { History } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { callLabel } from "../../progress/labels.ts";
import { clip } from "../../text/clip.ts";
import { Reply } from "../inbox/answers.tsx";
import { Requests } from "../inbox/requests.tsx";
import { Empty, Failure, Loading } from "../parts/notices.tsx";
import { amend, linkToRun, usePlace } from "../parts/place.ts";
import { Mark } from "../parts/status.tsx";
import { Arguments, Code, Fold, Prose, textOfValue } from "../parts/text.tsx";
import { useSession } from "../session/session.ts";
import { type Numbered, placeOf, type Reel } from "./reel.ts";
import { type Call, queuedIn, type Turn, turnsIn } from "./turns.ts";
import type { ViewProps } from "./view.ts";

const PAGE = 60;
const MOST_AGENTS = 500;
/** Within so many pixels of the end, the page follows what is written. */
const NEAR = 160;

export function Conversation({ run, reel }: ViewProps): ReactNode {
  const { can } = useSession();
  const asked = usePlace().query.agent;
  const [shown, setShown] = useState(PAGE);

  const agents = reel.all("agent.started");
  const isChat = run.kind === "conversation" && asked === undefined;
  const stream = isChat ? coderIn(reel).at(-1) : (asked ?? (run.kind === "agent" ? agents[0] : agents.at(-1))?.stream);

  const turns = turnsIn(isChat ? chatIn(reel) : reel.of(stream ?? ""), isChat);
  const queued = isChat ? [] : queuedIn(reel.of(stream ?? ""));
  const draft = reel.drafts.get(stream ?? "");
  const isAtWork = run.status === "running" && (isChat || reel.tree.find(stream ?? "")?.mark === "running");

  useFollowing(run.endedAt === null && reel.isCaughtUp);

  return (
    <div className="talk">
      {agents.length > 1 && (
        <select
          aria-label="Whose conversation"
          value={isChat ? "" : stream}
          onChange={({ target }) => amend({ agent: target.value })}
        >
          {run.kind === "conversation" && <option value="">The chat</option>}
          {agents
            .filter((each, index) => index < MOST_AGENTS || each.stream === stream)
            .map((each) => (
              <option key={each.stream} value={each.stream}>
                {placeOf(each.stream) ? `${placeOf(each.stream)} (${each.data.agent})` : each.data.agent}
              </option>
            ))}
        </select>
      )}

      {turns.length === 0 && (reel.isCaughtUp ? <Empty title="No agent has spoken yet" /> : <Loading />)}
      {turns.length > shown && (
        <button type="button" onClick={() => setShown(shown + PAGE)}>
          Show earlier messages
        </button>
      )}
      {turns.slice(-shown).map((turn) => (
        <Message key={turn.n} turn={turn} run={run.id} />
      ))}

      {(draft || isAtWork) && (
        <article className="message assistant" aria-label="Being written" aria-busy>
          {draft?.text ? (
            <div className="writing">
              <Prose text={draft.text} />
            </div>
          ) : (
            <p className="plain muted writing">{draft?.thinking}</p>
          )}
        </article>
      )}

      {queued.map((text, index) => (
        <article key={index} className="message user" aria-label="Message">
          <p className="plain">{text}</p>
          <small>{run.endedAt === null ? "It will read this at its next turn." : "It never read this."}</small>
        </article>
      ))}

      <Requests run={run} />
      <Failure error={run.error} />
      {run.endedAt === null && (can("operator", run.name) || can("approver", run.name)) && (
        <div className="pinned">
          <Reply run={run} label={run.kind === "conversation" ? "Your message" : "A message for its next turn"} />
        </div>
      )}
    </div>
  );
}

function Message({ turn, run }: { turn: Turn; run: string }): ReactNode {
  if (turn.role !== "assistant") {
    return (
      <article className={`message ${turn.role}`} aria-label={turn.role === "user" ? "Message" : "Note"}>
        {turn.text.length > 1500 ? <Code text={turn.text} /> : <p className="plain">{turn.text}</p>}
      </article>
    );
  }

  const { n, text, thinking, model, calls } = turn;
  return (
    <article className="message assistant" aria-label="Reply">
      {thinking && (
        <Fold summary="Thinking">
          <Prose text={thinking} />
        </Fold>
      )}
      {text && (/^\s*\{[\s\S]*\}\s*$/.test(text) ? <Code text={indented(text)} /> : <Prose text={text} />)}
      {calls.map((call, index) => (
        <ToolCall key={index} {...call} />
      ))}
      {model && (
        <a className="origin" href={linkToRun(run, "travel", { at: n })}>
          <History /> {model}
        </a>
      )}
    </article>
  );
}

function ToolCall({ tool, input, result }: Call): ReactNode {
  const status = result ? (result.isFailure ? "failed" : "done") : "pending";

  return (
    <div className="call">
      <Fold
        summary={
          <>
            <Mark status={status} /> <code>{clip(callLabel(tool, input), 90)}</code>
          </>
        }
      >
        <Arguments input={input} />
        {result && <Code text={textOfValue(result.output)} />}
      </Fold>
    </div>
  );
}

function indented(json: string): string {
  try {
    return textOfValue(JSON.parse(json));
  } catch {
    return json;
  }
}

/** A Coder that fails is followed by another. */
function coderIn(reel: Reel): string[] {
  return reel
    .all("agent.started")
    .map(({ stream }) => stream)
    .filter((stream) => /^[^/]+\/coder[^/]*$/.test(stream));
}

function chatIn(reel: Reel): Numbered[] {
  const work = coderIn(reel).flatMap((stream) => reel.of(stream).filter(({ type }) => type !== "message.queued"));
  return [...reel.of(reel.events[0]?.stream ?? ""), ...work].sort((a, b) => a.n - b.n);
}

/** Starts at the end, and keeps that in sight as it grows, unless the user has scrolled away from it. */
function useFollowing(isLive: boolean): void {
  const height = useRef(0);

  useEffect(() => {
    if (!isLive) return;

    const { scrollHeight, scrollTop, clientHeight } = document.documentElement;
    const wasAtEnd = scrollTop + clientHeight >= height.current - NEAR;

    if (wasAtEnd && scrollHeight > height.current) scrollTo({ top: scrollHeight });
    height.current = scrollHeight;
  });
}
