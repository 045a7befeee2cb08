import { useEffect, useState } from "react";
import type { Edit } from "./edits.ts";

const MOST_UNDONE = 200;
/** Edits that follow each other so closely, as typing does, are undone together. */
const SAME_BREATH = 600;

export interface Draft {
  text: string;
  /** The revision of the file that it was begun from. */
  base: string | undefined;
  isChanged: boolean;
  error: unknown;
  /** It changes when the text does so behind the back of the fields that show it. */
  epoch: number;
  apply(edit: Edit): void;
  undo: (() => void) | undefined;
  restart(from: Saved): void;
  /** What was typed while it was being saved stays. */
  markSaved(as: Saved): void;
}

export interface Saved {
  text: string;
  revision?: string;
}

interface State {
  saved: Saved;
  text: string;
  earlier: string[];
  editedAt: number;
  epoch: number;
  error?: unknown;
}

/** Unsaved work is kept for as long as the tab is, so that a look at another page loses none. */
export function useDraft(name: string, opened: Saved): Draft {
  const key = `troupe.draft.${name}`;

  const [state, setState] = useState<State>(() => ({
    ...{ saved: opened, text: opened.text, earlier: [], editedAt: 0, epoch: 0 },
    ...JSON.parse(sessionStorage.getItem(key) ?? "{}"),
  }));

  const { saved, text, earlier, epoch, error } = state;
  const isChanged = text !== saved.text;

  useEffect(() => {
    if (!isChanged) return sessionStorage.removeItem(key);

    const warn = (event: Event): void => event.preventDefault();
    keep(key, JSON.stringify({ saved, text }));

    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [key, saved, text, isChanged]);

  const undo = (): void =>
    setState({ ...state, text: earlier.at(-1) ?? text, earlier: earlier.slice(0, -1), editedAt: 0, epoch: epoch + 1 });

  return {
    ...{ text, base: saved.revision, isChanged, error, epoch },
    apply: (edit) => setState((current) => edited(current, edit, Date.now())),
    undo: earlier.length > 0 ? undo : undefined,
    markSaved: (as) => setState((current) => ({ ...current, saved: as })),
    restart: (from) => setState((current) => ({ ...current, saved: from, text: from.text, epoch: current.epoch + 1 })),
  };
}

function keep(key: string, draft: string): void {
  try {
    sessionStorage.setItem(key, draft);
  } catch {
    // The storage is full. An older draft must not come back in this one's place.
    sessionStorage.removeItem(key);
  }
}

function edited(state: State, edit: Edit, now: number): State {
  try {
    const text = edit(state.text);
    const isNew = text !== state.text && now - state.editedAt > SAME_BREATH;

    return {
      ...state,
      text,
      earlier: isNew ? [...state.earlier, state.text].slice(-MOST_UNDONE) : state.earlier,
      editedAt: now,
      error: undefined,
    };
  } catch (error) {
    return { ...state, error };
  }
}
