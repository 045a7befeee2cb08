import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { asText, isObject, type Json, type JsonObject } from "../../../events/json.ts";
import { Field, jsonOrText } from "../parts/forms.tsx";
import { amend } from "../parts/place.ts";
import { fieldsOf } from "../parts/schema.ts";
import { type Edit, link, removeStep, renameStep, setField } from "./edits.ts";
import type { Outline, Step } from "./outline.ts";

const TARGETS = {
  approval: "Question",
  sleep: "Time, such as 10m",
  debate: "Question",
  tool: "Tool",
  agent: "Agent",
  workflow: "Workflow",
};

interface InspectorProps {
  outline: Outline;
  step: Step | undefined;
  /** Of its tool's arguments, or its workflow's input. */
  schema: JsonObject | undefined;
  apply(edit: Edit): void;
}

export function Inspector({ outline, step, schema, apply }: InspectorProps): ReactNode {
  const fields = step?.fields ?? outline.fields;

  /** Its field keeps what was typed, which the YAML would give back in other words. */
  function entry(
    label: string,
    path: string[],
    { isText = true, hint }: { isText?: boolean; hint?: string } = {},
  ): ReactNode {
    const value = path.reduce<Json | undefined>((outer, key) => (isObject(outer) ? outer[key] : undefined), fields);
    const read = (text: string): Json | undefined => (text === "" ? undefined : isText ? text : jsonOrText(text));

    // Without its kind, a step would lose the very field that is being typed in.
    const fallback = path[0] === step?.kind ? "" : undefined;

    return (
      <Field key={path.join()} label={label} hint={hint}>
        <textarea
          rows={1}
          spellCheck={false}
          defaultValue={value === undefined || value === null ? "" : asText(value)}
          onChange={({ target }) => apply(setField(step?.id, path, read(target.value) ?? fallback))}
        />
      </Field>
    );
  }

  if (!step) {
    return (
      <>
        <h2>The workflow</h2>
        {entry("Description", ["description"])}
        {entry("Input", ["input"], {
          isText: false,
          hint: 'Such as {"order": "string"}. Steps read it as {{ input.order }}.',
        })}
        {entry("Output", ["output"], {
          isText: false,
          hint: "Such as {{ steps.NAME.output }}. The default is every step's.",
        })}
        <p className="muted">Choose a step to change it.</p>
      </>
    );
  }

  const { id, kind, needs } = step;
  const declared = fieldsOf(schema);
  const others = Object.keys(isObject(fields.with) ? fields.with : {}).filter(
    (name) => !declared?.some((field) => field.name === name),
  );
  const reading =
    needs.length > 0 ? `It may read ${needs.map((need) => `{{ steps.${need}.output }}`).join(" and ")}.` : undefined;

  return (
    <>
      <div className="row apart">
        <h2>Step</h2>
        <button type="button" className="icon" aria-label="Remove this step" onClick={() => apply(removeStep(id))}>
          <Trash2 />
        </button>
      </div>

      <Name step={step} outline={outline} apply={apply} />
      {kind && entry(TARGETS[kind], [kind])}
      {kind === "agent" && entry("Task", ["task"])}

      {declared?.map(({ name, type, isRequired, description }) =>
        entry(isRequired ? name : `${name} (optional)`, ["with", name], {
          isText: type === "string",
          hint: description,
        }),
      )}
      {declared && others.map((name) => entry(name, ["with", name], { isText: false }))}
      {!declared &&
        kind &&
        ["tool", "workflow", "approval"].includes(kind) &&
        entry("With", ["with"], { isText: false, hint: "JSON." })}
      {reading && <small className="muted">{reading}</small>}

      <Needs step={step} outline={outline} apply={apply} />

      <details>
        <summary>Condition, repeats and limits</summary>
        <div className="stack">
          {entry("Only if", ["if"], { hint: "Such as input.cents > 1000." })}
          {entry("For each", ["for_each"], { isText: false, hint: "A list. The step reads {{ item }}." })}
          {entry("Retries", ["retry"], { isText: false })}
          {entry("Timeout", ["timeout"], { hint: "Such as 30s." })}
        </div>
      </details>
    </>
  );
}

type StepProps = Pick<InspectorProps, "outline" | "apply"> & { step: Step };

function Name({ step: { id }, outline, apply }: StepProps): ReactNode {
  function rename(input: HTMLInputElement): void {
    const name = input.value.trim();
    if (name === id) return;

    input.setCustomValidity(outline.steps.some((other) => other.id === name) ? "Another step has that name." : "");
    if (!input.reportValidity()) return;

    apply(renameStep(id, name));
    amend({ step: name });
  }

  return (
    <Field label="Name">
      <input
        defaultValue={id}
        required
        pattern="[\w\-]+"
        title="Letters, digits, - and _"
        onBlur={({ target }) => rename(target)}
        onKeyDown={({ key, currentTarget }) => key === "Enter" && rename(currentTarget)}
      />
    </Field>
  );
}

/** The same as the lines on the canvas, for a keyboard. */
function Needs({ step: { id, needs }, outline, apply }: StepProps): ReactNode {
  const others = [...new Set([...outline.steps.map((each) => each.id), ...needs])].filter((other) => other !== id);

  return (
    others.length > 0 && (
      <fieldset className="needs">
        <legend>Runs after</legend>
        {others.map((other) => (
          <label key={other} className="check">
            <input
              type="checkbox"
              checked={needs.includes(other)}
              onChange={({ target: { checked } }) => apply(link(other, id, checked))}
            />{" "}
            {other}
          </label>
        ))}
      </fieldset>
    )
  );
}
