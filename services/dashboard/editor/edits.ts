// Each edit turns a workflow's text into another, and keeps its comments, its order and the lines that it did not touch.
import { type Document, isCollection, isMap, isNode, isScalar, isSeq, type Pair, visit, type YAMLMap } from "yaml";
import type { Json, JsonObject } from "../../../events/json.ts";
import { literalPattern } from "../../text/literal-pattern.ts";
import { outlineOf } from "./outline.ts";
import { rewritten } from "./rewrite.ts";

export type Edit = (text: string) => string;

export function addStep(id: string, fields: JsonObject): Edit {
  return rewritten((document) => {
    const steps = document.get("steps");

    // An empty mapping can only be written in braces, and the first step should not inherit them.
    if (isMap(steps) && steps.items.length === 0) steps.flow = false;
    if (!isMap(steps))
      document.set("steps", Object.assign(document.createNode({}), commentsOf(document.get("steps", true))));

    stepsIn(document).add(document.createPair(id, fields));
  });
}

export function removeStep(id: string): Edit {
  return (text) => {
    const followers = outlineOf(text)?.steps.filter(({ needs }) => needs.includes(id)) ?? [];
    const unlinked = followers.reduce((current, step) => link(id, step.id, false)(current), text);

    return rewritten((document) => void stepsIn(document).delete(pairOf(document, id).key))(unlinked);
  };
}

/** The steps and templates that name it follow. */
export function renameStep(id: string, name: string): Edit {
  const old = literalPattern(id);
  const reference = new RegExp(`(?<![\\w.])(steps\\.(?=${old}(?![\\w-]))|steps\\[\\s*["'](?=${old}["']))${old}`, "g");
  const inExpression = (text: string): string => text.replace(reference, (_, lead: string) => lead + name);
  const inTemplate = (text: string): string => text.replace(/\{[{%][^{}]*/g, inExpression);

  return rewritten((document) => {
    const { key } = pairOf(document, id);

    visit(document, {
      Scalar(place, node, path) {
        const [, , section, , , , field] = path as Pair[];
        const owner = String(section?.key) === "steps" && place !== "key" ? String(field?.key) : undefined;

        if (node === key || (owner === "needs" && String(node.value) === id)) node.value = name;
        else if (typeof node.value === "string") node.value = (owner === "if" ? inExpression : inTemplate)(node.value);
      },
    });
  });
}

export function link(from: string, to: string, isLinked: boolean): Edit {
  return (text) => {
    const needs = outlineOf(text)?.steps.find(({ id }) => id === to)?.needs ?? [];
    if (needs.includes(from) === isLinked) return text;

    return rewritten((document) => {
      const step = fieldsOf(document, to);
      const list = step.get("needs", true);
      const wanted = isLinked ? [...needs, from] : needs.filter((need) => need !== from);

      if (wanted.length === 0) step.delete("needs");
      else if (!isSeq(list))
        step.set("needs", Object.assign(document.createNode(wanted, { flow: true }), commentsOf(list)));
      else if (isLinked) list.add(document.createNode(from));
      else list.items = list.items.filter((item) => String(item) !== from);
    })(text);
  };
}

/** A field of a step, or with no step, of the workflow. `undefined` takes it out. */
export function setField(step: string | undefined, path: string[], value: Json | undefined): Edit {
  return rewritten((document) => {
    const top = step === undefined ? (document.contents as YAMLMap) : fieldsOf(document, step);
    const [outer = "", inner] = path;
    const old = top.getIn(path, true);

    if (value === undefined) {
      if (old !== undefined) top.deleteIn(path);

      const parent = top.get(outer);
      if (inner !== undefined && isCollection(parent) && parent.items.length === 0) top.delete(outer);
      return;
    }

    if (inner !== undefined && top.has(outer) && isScalar(top.get(outer, true))) top.delete(outer);
    top.setIn(path, Object.assign(document.createNode(value), commentsOf(old)));
  });
}

function commentsOf(node: unknown): object {
  return isNode(node) ? { comment: node.comment, commentBefore: node.commentBefore } : {};
}

function stepsIn(document: Document): YAMLMap {
  return document.get("steps") as YAMLMap;
}

/** A step's key may be a number. */
function pairOf(document: Document, id: string): Pair {
  return stepsIn(document).items.find(({ key }) => String(key) === id) as Pair;
}

function fieldsOf(document: Document, id: string): YAMLMap {
  const { value } = pairOf(document, id);

  if (!isMap(value)) throw new Error(`"${id}" is not written as a mapping of its own. Change it in the YAML.`);
  return value;
}
