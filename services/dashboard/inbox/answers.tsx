// Each answer names its request, so it cannot land on one that was opened since the page was drawn.
import { Check, SendHorizontal, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isObject, type JsonObject } from "../../../events/json.ts";
import type { RunSummary, Wait } from "../../client/index.ts";
import { visible } from "../../text/terminal.ts";
import { Careful, type Entries, Field, Form, jsonIn, jsonOrText, sendOnEnter } from "../parts/forms.tsx";
import { Failure } from "../parts/notices.tsx";
import { useAction } from "../session/queries.ts";

interface Asked<Kind> {
  wait: Extract<Wait, { kind: Kind }>;
  run: RunSummary;
  /** Whether it has stood in its place for long enough to be answered. */
  isSteady: boolean;
}

export function Approve({ wait, run, isSteady }: Asked<"approval">): ReactNode {
  const [isEditing, setIsEditing] = useState(false);

  const answer = useAction((client, { verdict, reason, edit }: Entries) => {
    const handle = client.run(run.id);

    if (verdict === "deny") return handle.deny(wait.id, { reason });
    if (verdict === "always") return handle.approve(wait.id, { always: true });
    return handle.approve(wait.id, { edit: edit === undefined ? undefined : (jsonIn(edit, "That") as JsonObject) });
  });

  return (
    <div className="stack">
      <Failure error={answer.error} />
      <div className={isEditing ? "stack" : "row apart top"}>
        <Form className="stack" onSubmit={(entries) => answer.mutate(entries)}>
          {isEditing && (
            <Field label="Arguments to approve instead">
              <textarea
                name="edit"
                className="mono"
                rows={6}
                required
                defaultValue={JSON.stringify(wait.input, null, 2)}
              />
            </Field>
          )}
          <div className="row">
            <button type="submit" className="primary" disabled={!isSteady || answer.isPending}>
              <Check /> Approve
            </button>
            {wait.scope !== undefined && !isEditing && (
              <button type="submit" name="verdict" value="always" disabled={!isSteady || answer.isPending}>
                Always in this run
              </button>
            )}
            {isObject(wait.input) && Object.keys(wait.input).length > 0 && (
              <button type="button" onClick={() => setIsEditing(!isEditing)}>
                {isEditing ? "Keep as it was" : "Edit"}
              </button>
            )}
          </div>
          {wait.scope !== undefined && !isEditing && (
            <small className="muted">
              “Always” covers <code>{visible(wait.scope)}</code>
            </small>
          )}
        </Form>

        {/* A form of its own, so that Enter in the reason can never approve. */}
        <Form className="row whole" onSubmit={({ reason }) => answer.mutate({ verdict: "deny", reason })}>
          <input name="reason" aria-label="Reason for denying" placeholder="Reason, if you deny" />
          <button type="submit" disabled={!isSteady || answer.isPending}>
            <X /> Deny
          </button>
        </Form>
      </div>
    </div>
  );
}

export function Reply({ request, run, label }: { request?: string; run: RunSummary; label: string }): ReactNode {
  const say = useAction((client, text: string) => client.run(run.id).say(text, { request }));

  function send({ text = "" }: Entries, form: HTMLFormElement): void {
    if (!say.isPending) say.mutate(text, { onSuccess: () => form.reset() });
  }

  return (
    <Form onSubmit={send}>
      <Failure error={say.error} />
      <div className="composer">
        <textarea name="text" aria-label={label} placeholder={label} rows={1} required onKeyDown={sendOnEnter} />
        <button type="submit" className="primary" disabled={say.isPending}>
          <SendHorizontal /> Send
        </button>
      </div>
    </Form>
  );
}

export function Resolve({ wait, run, isSteady }: Asked<"unknown">): ReactNode {
  const resolve = useAction((client, { as, output }: { as: "done" | "retry" | "failed"; output?: string }) =>
    client.run(run.id).resolve(wait.id, { as, output: output === undefined ? undefined : jsonOrText(output) }),
  );

  return (
    <Form onSubmit={({ output }) => resolve.mutate({ as: "done", output })}>
      <Field label="Its result, if it did" hint="Text or JSON. The run goes on with this.">
        <textarea name="output" rows={1} />
      </Field>
      <Failure error={resolve.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={!isSteady || resolve.isPending}>
          It did
        </button>
        <button
          type="button"
          disabled={!isSteady || resolve.isPending}
          onClick={() => resolve.mutate({ as: "failed" })}
        >
          It did not
        </button>
        {run.status !== "cancelling" && (
          <Careful question="It could happen twice. Call it again?" onConfirm={() => resolve.mutate({ as: "retry" })}>
            Call it again
          </Careful>
        )}
      </div>
    </Form>
  );
}

export function Fund({ wait, run, isSteady }: Asked<"budget">): ReactNode {
  const fund = useAction((client, cap: number) => client.run(run.id).fund(cap));
  const ample = Math.ceil(Math.max(2 * wait.maxCost, wait.counted + 2 * wait.needs));

  return (
    <Form onSubmit={({ cap }) => fund.mutate(Number(cap))}>
      <Failure error={fund.error} />
      <div className="row bottom">
        <Field label="New cap, in dollars">
          <input name="cap" type="number" min="0" step="any" required defaultValue={ample} />
        </Field>
        <button type="submit" className="primary" disabled={!isSteady || fund.isPending}>
          Go on
        </button>
      </div>
    </Form>
  );
}
