import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Check, Play, Save, Undo2 } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import { type Client, type LineFlaw, Problem } from "../../client/index.ts";
import { Careful } from "../parts/forms.tsx";
import { Answered, Failure, Warning } from "../parts/notices.tsx";
import { Page, Tabs } from "../parts/page.tsx";
import { amend, linkTo, usePlace } from "../parts/place.ts";
import { useSettled } from "../parts/time.tsx";
import { useAction } from "../session/queries.ts";
import { useSession } from "../session/session.ts";
import { Board } from "./board.tsx";
import { outlineOf, type Step } from "./outline.ts";
import { type Saved, useDraft } from "./use-draft.ts";

const BLANK = "steps: {}\n";
const MOST_DRAWN = 300;

export default function Editor({ name }: { name: string }): ReactNode {
  const { client } = useSession();
  const file = useQuery({ queryKey: ["workflow", name], queryFn: () => fileOf(client, name), gcTime: 0 });

  return <Answered query={file}>{(saved) => <Workbench name={name} file={saved} refresh={file.refetch} />}</Answered>;
}

function Workbench({ name, file, refresh }: { name: string; file: Saved; refresh(): void }): ReactNode {
  const { client, can } = useSession();
  const isYaml = usePlace().query.view === "yaml";
  const mayEdit = can("admin");

  const draft = useDraft(name, file);
  const outline = useMemo(() => outlineOf(draft.text), [draft.text]);
  const settled = useSettled(draft.text, 250);

  const check = useQuery({
    queryKey: ["flaws", name, settled],
    queryFn: () => client.checkWorkflow(name, settled),
    enabled: mayEdit && settled !== BLANK,
    placeholderData: keepPreviousData,
  });
  const flaws = (draft.text !== BLANK && check.data) || [];

  const save = useAction(async (gateway, text: string) => {
    const saved = await gateway.saveWorkflow(name, text, draft.base);

    draft.markSaved(saved);
    return saved.obstacle;
  });
  const isLastSent = save.variables === draft.text;
  const isOutdated = file.revision !== draft.base && !save.isPending;

  useUndoKey(draft.undo);

  const actions = (
    <>
      {mayEdit && (
        <button type="button" disabled={!draft.undo} onClick={draft.undo}>
          <Undo2 /> Undo
        </button>
      )}
      {!draft.isChanged && draft.base && can("operator", name) && (
        <a className="button" href={linkTo(["new", "workflow"], { name })}>
          <Play /> Run
        </a>
      )}
      {mayEdit && (
        <button
          type="button"
          className="primary"
          disabled={!draft.isChanged || save.isPending}
          onClick={() => save.mutate(draft.text, { onError: () => refresh() })}
        >
          <Save /> Save
        </button>
      )}
    </>
  );

  const tabs = ["Graph", "YAML"].map((label) => ({
    label,
    link: linkTo(["workflows", name], { view: label === "YAML" ? "yaml" : undefined }),
    isCurrent: (label === "YAML") === isYaml,
  }));
  const state = draft.isChanged ? "Not saved" : draft.base ? "Saved" : "New";

  return (
    <Page
      title={name}
      width="full"
      actions={actions}
      lead={<output>{mayEdit ? state : "Only an admin can change it"}</output>}
    >
      <Failure error={(isLastSent && save.error) || draft.error || check.error} />
      {save.data && <Warning>It is saved, and can be run once this is mended. {save.data}</Warning>}
      {isOutdated && (
        <Warning>
          The file has changed since you opened it.{" "}
          <Careful question="Drop your changes?" onConfirm={() => draft.restart(file)}>
            Load it again
          </Careful>
        </Warning>
      )}

      <div className="row apart">
        <Tabs label="How to show it" look="segments" tabs={tabs} />
        {check.data && draft.text !== BLANK && flaws.length === 0 && (
          <output className="badge good">
            <Check /> No problems
          </output>
        )}
      </div>

      {isYaml || !outline || outline.steps.length > MOST_DRAWN ? (
        <>
          {!isYaml && (
            <Warning>
              {outline ? `It has over ${MOST_DRAWN} steps, too many to draw.` : "It can be drawn once it is YAML."}
            </Warning>
          )}
          <textarea
            className="mono source"
            aria-label="The workflow's YAML"
            spellCheck={false}
            readOnly={!mayEdit}
            value={draft.text}
            onChange={({ target: { value } }) => draft.apply(() => value)}
          />
        </>
      ) : (
        <Board
          name={name}
          outline={outline}
          draft={draft}
          flawed={new Set(flaws.flatMap((flaw) => stepAt(flaw, outline.steps) ?? []))}
        />
      )}

      {flaws.length > 0 && (
        <ul className="card flaws" aria-label="Problems" aria-live="polite">
          {flaws.map((flaw) => (
            <li key={flaw.line + flaw.message}>
              <button type="button" onClick={() => amend({ step: stepAt(flaw, outline?.steps ?? []) })}>
                Line {flaw.line}
              </button>
              {flaw.message}
            </li>
          ))}
        </ul>
      )}
    </Page>
  );
}

/** In a field, the key stays the browser's own. */
function useUndoKey(undo: (() => void) | undefined): void {
  useEffect(() => {
    function listen({ key, ctrlKey, metaKey, shiftKey, target }: KeyboardEvent): void {
      const isTyping = target instanceof Element && target.matches("textarea, input:not([type=checkbox])");
      if (key === "z" && (ctrlKey || metaKey) && !shiftKey && !isTyping) undo?.();
    }

    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, [undo]);
}

function stepAt({ line }: LineFlaw, steps: Step[]): string | undefined {
  return steps.find(({ lines: [first, last] }) => first <= line && line <= last)?.id;
}

function fileOf(client: Client, name: string): Promise<Saved> {
  return client.workflow(name).catch((error: unknown) => {
    if (error instanceof Problem && error.code === "not_found") return { text: BLANK };
    throw error;
  });
}
