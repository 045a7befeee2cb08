import type { ReactNode } from "react";
import type { RemoteStill, RunSummary } from "../../client/index.ts";
import { type Entries, Field, Form, jsonOrText } from "../parts/forms.tsx";
import { Failure } from "../parts/notices.tsx";
import { go, linkToRun } from "../parts/place.ts";
import { useAction } from "../session/queries.ts";
import { useSession } from "../session/session.ts";

const RESULTS = ["agent.tool.completed", "agent.tool.failed", "workflow.step.completed", "workflow.step.failed"];

export function Fork({ run, still: { n, type, kind, data } }: { run: RunSummary; still: RemoteStill }): ReactNode {
  const { can } = useSession();
  const isMessage = type === "agent.message.received" && data.from === "user";

  const fork = useAction(async (client, { model, instructions, message, result }: Entries) => {
    const changes = { model, instructions, message, result: result === undefined ? undefined : jsonOrText(result) };
    go(linkToRun((await client.run(run.id).fork({ at: n, ...changes })).id));
  });

  return (
    <Form onSubmit={(entries) => fork.mutate(entries)}>
      <p className="muted">
        The fork shares events 1 to {n}, and does not pay for them again. This run stays as it is. A call that is not
        safe to repeat is answered from the record, or else asks first.
      </p>

      <div className="columns">
        <Field label="Another model">
          <input name="model" placeholder="PROVIDER/MODEL" />
        </Field>
        <Field label={isMessage ? "Another message, in place of this one" : "A message to add"}>
          <textarea name="message" rows={1} />
        </Field>
        {kind === "agent" && can("operator") && (
          <Field label="Other instructions for this agent">
            <textarea name="instructions" rows={1} />
          </Field>
        )}
        {RESULTS.includes(type) && (
          <Field label="Another result, in place of this one" hint="Text or JSON.">
            <textarea name="result" rows={1} />
          </Field>
        )}
      </div>

      <Failure error={fork.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={fork.isPending}>
          Start the fork
        </button>
      </div>
    </Form>
  );
}
