import { Context, type Template as Nodes, toValue, toValueSync, Value } from "liquidjs";
import { messageOf } from "../../events/failure.ts";
import { isObject, type Json, type JsonObject, mapLeaves } from "../../events/json.ts";
import { confinedLiquid } from "./confined.ts";

const MOST_CACHED = 50_000;

const liquid = confinedLiquid(100_000_000);

/** Text that is exactly one `{{ … }}`. */
const WHOLE = /^\{\{-?((?:(?!\{\{|\}\}).)+?)-?\}\}$/s;
const PLAIN_PATH = /^\s*[\w-]+(\.[\w-]+)*\s*$/;

interface Template {
  /** The variables that it reads, each as its segments: `["steps", "order", "output"]`. */
  variables: unknown[][];
  render(scope: JsonObject): Json;
}

const cache = new Map<string, Template>();

export function isOneValue(text: string): boolean {
  return WHOLE.test(text);
}

/** Throws if the text is not a valid template. */
export function compile(text: string): Template {
  if (!text.includes("{{") && !text.includes("{%")) return { variables: [], render: () => text };

  const known = cache.get(text);
  if (known) return known;

  const template = plainly(() => parse(text));
  if (cache.size >= MOST_CACHED) cache.clear();
  cache.set(text, template);
  return template;
}

function parse(text: string): Template {
  const nodes: Nodes[] = liquid.parse(text);
  const variables = liquid.globalVariableSegmentsSync(nodes);

  const expression = WHOLE.exec(text)?.[1];
  if (expression === undefined) return { variables, render: (scope) => liquid.renderSync(nodes, scope) };

  const value = new Value(expression, liquid);
  const path = PLAIN_PATH.test(expression) ? expression.trim().split(".") : undefined;
  return { variables, render: (scope) => (path && lookUp(path, scope)) ?? evaluate(value, scope) };
}

/** Most templates only name a value, and finding it this way is many times quicker than asking Liquid. */
function lookUp(path: string[], scope: JsonObject): Json | undefined {
  return path.reduce<Json | undefined>(
    (value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined),
    scope,
  );
}

function evaluate(value: Value, scope: JsonObject): Json {
  const context = new Context(scope, liquid.options, { sync: true }, { liquid });
  return toValue(toValueSync(value.value(context))) ?? null;
}

/** Renders every piece of text in a value. What is put in stays data, and is never rendered itself. */
export function render(value: Json, scopeFor: (variables: Template["variables"]) => JsonObject): Json {
  return mapLeaves(value, (leaf) => {
    if (typeof leaf !== "string") return leaf;

    const template = compile(leaf);
    return plainly(() => template.render(scopeFor(template.variables)));
  });
}

/** Liquid's line and column count from the start of the value, which would only mislead. */
function plainly<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new Error(messageOf(error).replace(/, line:\d+, col:\d+$/, ""));
  }
}
