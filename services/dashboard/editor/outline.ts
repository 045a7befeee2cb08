// A workflow's text, as steps to draw. The text is the truth, and this only reads it.
import { isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import { isObject, type Json, type JsonObject } from "../../../events/json.ts";

export const KINDS = ["tool", "agent", "workflow", "approval", "sleep", "debate"] as const;
export type Kind = (typeof KINDS)[number];

export interface Step {
  id: string;
  kind: Kind | undefined;
  /** The tool, agent or workflow, or else the question or the time. */
  target: string;
  needs: string[];
  fields: JsonObject;
  lines: [first: number, last: number];
}

export interface Outline {
  fields: JsonObject;
  steps: Step[];
}

/** Undefined if it is not YAML. */
export function outlineOf(text: string): Outline | undefined {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true });
  const fields = document.errors.length === 0 && contentOf(document);
  if (!isObject(fields)) return undefined;

  const written = document.get("steps");
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;

  const steps = (isMap(written) ? written.items : []).flatMap(({ key, value }): Step[] => {
    if (!isScalar(key)) return [];

    const id = String(key.value);
    const given = isObject(fields.steps) ? fields.steps[id] : undefined;
    const end = isNode(value) ? (value.range?.[1] ?? 1) - 1 : key.range?.[1];
    return [stepOf(id, isObject(given) ? given : {}, [lineAt(key.range?.[0]), lineAt(end)])];
  });
  return { fields, steps };
}

function stepOf(id: string, fields: JsonObject, lines: Step["lines"]): Step {
  const kind = KINDS.find((each) => each in fields);
  const needs = [fields.needs ?? []].flat().map(String);

  return { id, kind, target: String((kind && fields[kind]) ?? ""), needs, fields, lines };
}

/** An alias that leads nowhere, or to too much, throws only here. */
function contentOf(document: ReturnType<typeof parseDocument>): Json | undefined {
  try {
    return document.toJS() ?? {};
  } catch {
    return undefined;
  }
}
