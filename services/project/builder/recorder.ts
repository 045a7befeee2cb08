// Turns the calls of a workflow's builder into the steps that its file would have.

import { compile } from "../../../actors/templates/template.ts";
import { MOST_LEVELS, nestedPast } from "../../../commands/nesting.ts";
import type { Problem } from "../../../commands/problem.ts";
import { isObject, type Json, type JsonObject, mapLeaves } from "../../../events/json.ts";
import { conditionOf } from "../steps/step.ts";
import type { Flow, Workflow } from "./flow.ts";
import { hasMark, isLoneMark, markOf, StandIns, segment } from "./stand-ins.ts";

type Keys = Record<string, unknown>;
type Passed = Workflow["passed"][number];

/** These are text whatever is put in them. Elsewhere, a template that stands alone keeps its value's type. */
const TEXTS = ["agent", "task", "approval", "sleep", "debate"];

export class Recorder {
  readonly steps = new Map<string, JsonObject>();
  readonly sites = new Map<string, Error>();
  readonly passed = new Set<Passed>();
  readonly input: object;
  readonly flow: Flow;
  readonly #standIns: StandIns;
  readonly #misuse: (message: string) => Problem;
  /** The step that is being recorded. */
  #current: string | undefined;
  #isFinished = false;

  constructor(misuse: (message: string) => Problem) {
    this.#misuse = misuse;
    this.#standIns = new StandIns(misuse);
    this.input = this.#standIns.make({ expression: "input" });

    this.flow = {
      tool: (id: string, tool: unknown, args: unknown, more?: Keys) => this.#add(id, { tool, with: args }, more),
      agent: (id: string, agent: unknown, task: unknown, more?: Keys) => this.#add(id, { agent, task }, more),
      workflow: (id: string, workflow: unknown, input: unknown, more?: Keys) =>
        this.#add(id, { workflow, with: input }, more),
      approval: (id: string, approval: unknown, more?: Keys) => this.#add(id, { approval }, more),
      sleep: (id: string, sleep: unknown, more?: Keys) => this.#add(id, { sleep }, more),
      debate: (id: string, debate: unknown, more?: Keys) => this.#add(id, { debate }, more),
      expr: (text: string) => this.#standIns.make(this.#standIns.compound(`${text}`, this.#current)),
    } as Record<keyof Flow, unknown> as Flow;
  }

  /** Takes what the builder returned, and gives the workflow's `output`. */
  finish(returned: unknown): Json | undefined {
    this.#isFinished = true;

    if (returned instanceof Promise) {
      // Its next step will be refused, with nobody to hear it.
      returned.catch(() => {});
      throw this.#misuse('"steps" must not be async. It runs once, to describe the steps, and waits for none of them.');
    }

    const output = returned === undefined ? undefined : this.#data(returned, "its output");
    this.#standIns.refuseUnused();
    return output;
  }

  #add(id: string, own: Keys, more: Keys = {}): object {
    if (typeof id !== "string" || hasMark(id)) throw this.#misuse("each step begins with its name, as plain text.");
    if (this.#isFinished) throw this.#misuse(`step "${id}" comes after "steps" has returned. Add it before.`);
    if (this.steps.has(id)) throw this.#misuse(`two steps are called "${id}". Rename one.`);
    if (this.#current !== undefined) {
      throw this.#misuse(`step "${id}" is inside step "${this.#current}". For several steps an item, nest a workflow.`);
    }

    this.#current = id;
    this.steps.set(id, this.#step(id, { ...more, ...own }));
    this.#current = undefined;

    this.sites.set(id, new Error());
    return this.#standIns.make({ expression: `steps${segment(id)}.output`, step: id });
  }

  #step(id: string, { needs = [], ...keys }: Keys): JsonObject {
    const given = Object.entries(keys).filter(([, value]) => value !== undefined);
    const step: JsonObject = Object.fromEntries(
      given.map(([key, value]) => [key, this.#field(id, key, this.#perItem(id, value, keys.for_each))]),
    );

    const named = [needs].flat().map((need) => this.#need(id, need));
    return { ...step, needs: [...new Set([...named, ...stepsReadBy(step)])] };
  }

  #perItem(id: string, value: unknown, items: unknown): unknown {
    if (typeof value !== "function" || markOf(value)) return value;
    if (items === undefined)
      throw this.#misuse(`step "${id}" is given a function of its item, so it needs "for_each".`);

    return value(...["item", "index"].map((expression) => this.#standIns.make({ expression, itemOf: id })));
  }

  #field(id: string, key: string, value: unknown): Json {
    const subject = `"${key}" of step "${id}"`;
    const text = markOf(value) ?? (typeof value === "string" ? value : "");

    if (key === "with" && hasMark(text)) throw this.#misuse(`${subject} cannot be one reference. Name each field.`);
    if (key === "if" && hasMark(text)) return `{{ ${this.#standIns.compound(text, id).expression} }}`;
    if (TEXTS.includes(key) && hasMark(text)) return this.#standIns.template(text, id);

    const named =
      key === "members" && Array.isArray(value) ? value.map((each) => this.#member(each)) : this.#name(value, key);
    return this.#data(named, subject);
  }

  #member(member: unknown): unknown {
    if (!isObject(member) || !("agent" in member)) return this.#name(member, "agent");
    return { ...member, agent: this.#name(member.agent, "agent") };
  }

  /** A definition of the right kind is recorded by its name. */
  #name(value: unknown, kind: string): unknown {
    if (!isObject(value) || !("defines" in value) || !["tool", "agent", "workflow"].includes(kind)) return value;
    if (value.defines !== kind) {
      throw this.#misuse(`step "${this.#current}" is given the ${value.defines} "${value.name}" as its ${kind}.`);
    }

    this.passed.add(value as unknown as Passed);
    return value.name;
  }

  #need(id: string, need: unknown): string {
    const mark = markOf(need);
    const step = mark ? this.#standIns.meaningOf(mark).step : need;

    if (typeof step === "string") return step;
    throw this.#misuse(`"needs" of step "${id}" must be steps, or their names.`);
  }

  #data(value: unknown, subject: string, depth = 0): Json {
    if (depth > MOST_LEVELS) throw this.#misuse(`${subject} is ${nestedPast()}.`);

    const mark = markOf(value);
    if (mark) return this.#standIns.template(mark, this.#current);

    // A template literal is text, even if it holds nothing but a number.
    if (typeof value === "string")
      return this.#standIns.template(value, this.#current) + (isLoneMark(value) ? '{{ "" }}' : "");

    if (value === null || typeof value === "boolean" || Number.isFinite(value)) return value as Json;
    if (Array.isArray(value)) return value.map((item) => this.#data(item, subject, depth + 1));
    if (!isPlain(value)) throw this.#misuse(`${subject} holds something that is not JSON. A run keeps only data.`);
    if (Object.keys(value).some(hasMark)) throw this.#misuse(`${subject} has a reference as a key. Keys are fixed.`);

    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    return Object.fromEntries(fields.map(([key, field]) => [key, this.#data(field, subject, depth + 1)]));
  }
}

function isPlain(value: unknown): value is Keys {
  return isObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));
}

/** From the templates themselves, so that those written by hand count too. */
function stepsReadBy(step: JsonObject): string[] {
  const read: string[] = [];
  const condition = typeof step.if === "string" ? conditionOf({ if: step.if }) : undefined;

  mapLeaves({ ...step, if: condition ?? null }, (leaf) => {
    for (const [root, id] of variablesIn(leaf)) if (root === "steps" && typeof id === "string") read.push(id);
    return leaf;
  });
  return read;
}

function variablesIn(leaf: Json): unknown[][] {
  try {
    return typeof leaf === "string" ? compile(leaf).variables : [];
  } catch {
    // It is reported with the workflow's other flaws.
    return [];
  }
}
