import { type KeyboardEvent, type MouseEvent, type ReactNode, useState } from "react";
import { messageOf } from "../../../events/failure.ts";
import type { Json } from "../../../events/json.ts";

export type Entries = Record<string, string | undefined>;

interface FormProps {
  className?: string;
  /** Fields that are empty are left out. The button that was pressed is one of them, if it has a name. */
  onSubmit(entries: Entries, form: HTMLFormElement): void;
  children: ReactNode;
}

export function Form({ className = "stack", onSubmit, children }: FormProps): ReactNode {
  return (
    <form
      className={className}
      onSubmit={(event) => {
        const form = event.currentTarget;
        const entries = [...new FormData(form, (event.nativeEvent as SubmitEvent).submitter)];

        event.preventDefault();
        onSubmit(Object.fromEntries(entries.filter(([, value]) => value !== "")) as Entries, form);
      }}
    >
      {children}
    </form>
  );
}

export function Field({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="field">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is its child */}
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

/** For a message: Enter sends it, and Shift with Enter breaks the line. */
export function sendOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;

  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

export function jsonIn(text: string, label: string): Json {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(`${label} is not JSON: ${messageOf(error)}.`);
  }
}

export function jsonOrText(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** For what cannot be taken back. The first press only asks, and a double click or a held key is one press. */
export function Careful({
  question,
  onConfirm,
  children,
}: {
  question: string;
  onConfirm(): void;
  children: ReactNode;
}): ReactNode {
  const [isAsking, setIsAsking] = useState(false);

  function press({ detail: clicks }: MouseEvent): void {
    if (clicks > 1) return;

    setIsAsking(!isAsking);
    if (isAsking) onConfirm();
  }

  return (
    <button
      type="button"
      className={isAsking ? "danger" : undefined}
      onClick={press}
      onKeyDown={(event) => event.repeat && event.preventDefault()}
      onBlur={() => setIsAsking(false)}
    >
      {isAsking ? question : children}
    </button>
  );
}
