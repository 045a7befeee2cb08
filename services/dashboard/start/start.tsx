import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Catalogue, StartOptions } from "../../client/index.ts";
import { type Entries, Field, Form, sendOnEnter } from "../parts/forms.tsx";
import { Answered, Empty, Failure } from "../parts/notices.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { amend, go, linkTo, linkToRun, usePlace } from "../parts/place.ts";
import { useAction, useCatalogue } from "../session/queries.ts";
import { useSession } from "../session/session.ts";
import { InputFields, inputIn } from "./input.tsx";

const KINDS = {
  goal: { label: "Goal", lead: "Say what you want done. It is planned, reviewed, and carried out by several agents." },
  agent: { label: "Agent", lead: "Give one of your agents a task." },
  workflow: { label: "Workflow", lead: "Run steps that have been laid down in advance." },
  chat: { label: "Chat", lead: "Work with an agent, one message at a time." },
};

type Kind = keyof typeof KINDS;

export function Start({ kind }: { kind: string | undefined }): ReactNode {
  const { can } = useSession();

  return (
    <Page title="New run" width="narrow">
      <Answered query={useCatalogue()}>
        {(catalogue) => {
          const agents = catalogue.agents.filter(({ name }) => can("operator", name));
          const workflows = catalogue.workflows.filter(({ name }) => can("operator", name));

          const isOpen = {
            goal: can("operator", "orchestrator"),
            agent: can("operator") || agents.length > 0,
            workflow: can("operator") || workflows.length > 0,
            chat: can("operator", "conversation"),
          };
          const kinds = (Object.keys(KINDS) as Kind[]).filter((each) => isOpen[each]);
          const chosen = kinds.find((each) => each === kind) ?? kinds[0];
          if (!chosen) return <Empty title="Your token cannot start runs">That takes the role operator.</Empty>;

          const tabs = kinds.map((each) => ({
            label: KINDS[each].label,
            link: linkTo(["new", each]),
            isCurrent: each === chosen,
          }));
          return (
            <>
              <Tabs label="What to start" look="segments" tabs={tabs} />
              <StartForm kind={chosen} agents={agents} workflows={workflows} />
            </>
          );
        }}
      </Answered>
    </Page>
  );
}

function StartForm({ kind, agents, workflows }: { kind: Kind } & Pick<Catalogue, "agents" | "workflows">): ReactNode {
  const { name } = usePlace().query;
  const choices: Catalogue["workflows"] = kind === "workflow" ? workflows : agents;
  const chosen = choices.find((each) => each.name === name) ?? (kind === "chat" ? undefined : choices[0]);

  // It outlasts a look at the workflows, which have no such field.
  const [text, setText] = useState("");

  const start = useAction(async (client, entries: Entries) => {
    const { id } = await client.start(startOf(kind, chosen, entries));
    go(linkToRun(id));
  });

  if (!chosen && (kind === "agent" || kind === "workflow")) {
    return (
      <Empty title={`This project has no ${kind}s yet`}>
        {kind === "agent" ? (
          <span>
            Write one in <code>agents/NAME.yaml</code>, or start a goal, which needs none.
          </span>
        ) : (
          <a href={linkTo(["workflows"])}>Draw one</a>
        )}
      </Empty>
    );
  }

  return (
    <Form className="card stack" onSubmit={(entries) => start.mutate(entries)}>
      <p className="muted">{KINDS[kind].lead}</p>

      {kind !== "goal" && choices.length > 0 && (
        <Field label={kind === "workflow" ? "Workflow" : "Agent"} hint={chosen?.description}>
          <select value={chosen?.name ?? ""} onChange={({ target }) => amend({ name: target.value })}>
            {kind === "chat" && <option value="">The built-in Coder</option>}
            {choices.map((each) => (
              <option key={each.name}>{each.name}</option>
            ))}
          </select>
        </Field>
      )}

      {kind === "workflow" ? (
        <InputFields key={chosen?.name} schema={chosen?.input} />
      ) : (
        <Field label={{ goal: "Goal", agent: "Task", chat: "Message" }[kind]}>
          <textarea
            name="text"
            required
            rows={5}
            value={text}
            onChange={({ target }) => setText(target.value)}
            onKeyDown={kind === "chat" ? sendOnEnter : undefined}
          />
        </Field>
      )}

      <Options kind={kind} />
      <Failure error={start.error} />
      <div className="row">
        <button type="submit" className="primary" disabled={start.isPending}>
          <Play /> Start
        </button>
      </div>
    </Form>
  );
}

function Options({ kind }: { kind: Kind }): ReactNode {
  return (
    <details>
      <summary>Cost cap, model and more</summary>
      <div className="columns">
        <Field label="Cost cap, in dollars" hint="At the cap, it waits for you.">
          <input name="maxCost" type="number" min="0" step="any" placeholder="As in the settings" />
        </Field>
        <Field label="Model" hint="PROVIDER/MODEL">
          <input name="model" placeholder="As in the settings" />
        </Field>
        <Field label="Name of the run">
          <input name="id" maxLength={200} placeholder="Made up" />
        </Field>
        <Field label="Whose data it holds" hint="So that it can be erased.">
          <input name="subject" maxLength={200} />
        </Field>
      </div>
      {kind === "goal" && (
        <label className="check">
          <input type="checkbox" name="debate" value="always" /> Debate the plan, even if nobody objects
        </label>
      )}
    </details>
  );
}

function startOf(kind: Kind, chosen: Catalogue["workflows"][number] | undefined, entries: Entries): StartOptions {
  const { text = "", id, model, subject, maxCost, debate } = entries;
  const options = { id, model, subject, maxCost: maxCost === undefined ? undefined : Number(maxCost) };
  const name = chosen?.name ?? "";

  switch (kind) {
    case "goal":
      return { ...options, goal: text, debate: debate ? "always" : undefined };
    case "agent":
      return { ...options, agent: name, task: text };
    case "workflow":
      return { ...options, workflow: name, input: inputIn(entries, chosen?.input) };
    case "chat":
      return { ...options, message: text, agent: chosen?.name };
  }
}
