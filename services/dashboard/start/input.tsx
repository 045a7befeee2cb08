// A workflow's input, as a form.
import type { ReactNode } from "react";
import { asText, type Json, type JsonObject } from "../../../events/json.ts";
import { type Entries, Field, jsonIn, jsonOrText } from "../parts/forms.tsx";
import { fieldsOf, type SchemaField } from "../parts/schema.ts";

export function InputFields({ schema }: { schema: JsonObject | undefined }): ReactNode {
  const fields = fieldsOf(schema);

  if (!fields) {
    return (
      <Field label="Input" hint="JSON, if it takes any. A workflow that declares its input gets a form here.">
        <textarea name="input" className="mono" rows={3} placeholder="{}" />
      </Field>
    );
  }

  return fields.map((field) => (
    <Field
      key={field.name}
      label={field.isRequired ? field.name : `${field.name} (optional)`}
      hint={field.description ?? hintFor(field)}
    >
      <Control {...field} />
    </Field>
  ));
}

export function inputIn(entries: Entries, schema: JsonObject | undefined): Json {
  const fields = fieldsOf(schema);
  if (!fields) return jsonIn(entries.input ?? "{}", "The input");

  return Object.fromEntries(
    fields.flatMap((field) => {
      const text = entries[`input.${field.name}`];
      return text === undefined ? [] : [[field.name, contentOf(text, field)]];
    }),
  );
}

function Control({ name, type, isRequired, choices, fallback }: SchemaField): ReactNode {
  const common = { name: `input.${name}`, required: isRequired };
  const placeholder = fallback === undefined ? undefined : asText(fallback);

  if (choices) {
    return (
      <select {...common}>
        <option value="">{placeholder ?? "Choose…"}</option>
        {choices.map((choice) => (
          <option key={JSON.stringify(choice)} value={JSON.stringify(choice)}>
            {asText(choice)}
          </option>
        ))}
      </select>
    );
  }

  if (type === "number" || type === "integer")
    return <input {...common} type="number" step={type === "number" ? "any" : 1} placeholder={placeholder} />;
  return <textarea {...common} rows={type === "string" ? 1 : 3} placeholder={placeholder} />;
}

function hintFor({ type }: SchemaField): string | undefined {
  return { array: "One on each line, or a JSON list.", object: "JSON." }[type];
}

function contentOf(text: string, { name, type, choices }: SchemaField): Json {
  if (type === "string" && !choices) return text;
  if (type === "number" || type === "integer") return Number(text);
  if (type === "array" && !text.trimStart().startsWith("["))
    return text
      .split(/\r?\n/)
      .map((line) => line.trim())
      .filter(Boolean);

  return type === "array" || type === "object" ? jsonIn(text, name) : jsonOrText(text);
}
