// References at work. In a template literal each leaves a mark, which becomes a template when its step is recorded.
import type { Problem } from "../../../commands/problem.ts";

const MARK = /\uE000(\d+):(\d+)\uE001/;
const LONE_MARK = new RegExp(`^${MARK.source}$`);
const MARKS = new RegExp(MARK, "g");
/** A brace just before a template would be read as its start. */
const BRACED_MARKS = new RegExp(`(\\{?)${MARK.source}`, "g");
const NAME = /^[A-Za-z_][\w-]*$/;

export interface Meaning {
  /** In Liquid. */
  expression: string;
  /** The step whose output it reads. */
  step?: string;
  /** The step whose item it reads. */
  itemOf?: string;
  /** It is more than a path, and Liquid has no brackets to put it in. */
  isCompound?: boolean;
}

const marks = new WeakMap<object, string>();
let builds = 0;

/** The mark of a reference, and undefined for any other value. */
export function markOf(value: unknown): string | undefined {
  return marks.get(value as object);
}

export function hasMark(text: string): boolean {
  return MARK.test(text);
}

export function isLoneMark(text: string): boolean {
  return LONE_MARK.test(text);
}

export function segment(key: string): string {
  return NAME.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
}

/** The references of one workflow. */
export class StandIns {
  readonly #build = ++builds;
  readonly #meanings: Meaning[] = [];
  /** JavaScript tells nobody when it tests a value. All that shows is a reference that was read and went nowhere. */
  readonly #unused = new Map<Meaning, Problem>();
  readonly #misuse: (message: string) => Problem;

  constructor(misuse: (message: string) => Problem) {
    this.#misuse = misuse;
  }

  make(meaning: Meaning): object {
    const mark = `\uE000${this.#build}:${this.#meanings.push(meaning) - 1}\uE001`;

    const refuse = (what: string, remedy: string): never => {
      throw this.#misuse(`${meaning.expression} has no value until a run, so it cannot be ${what}. ${remedy}`);
    };
    const loop = 'Use "for_each", or name each field.';

    // Only a function's proxy hears that it is called.
    const reference = new Proxy(() => {}, {
      get: (_target, key) => {
        if (key === Symbol.toPrimitive) {
          const remedy = 'Put it in a template literal: as text, as an "if", or for flow.expr.';
          return (hint: string) => (hint === "string" ? mark : refuse("added or compared", remedy));
        }
        if (key === Symbol.iterator) return refuse("looped over or spread", loop);
        if (key === "toJSON") return refuse("turned into JSON", "In a template literal, a run shows it as JSON.");
        if (typeof key === "symbol" || key === "then") return undefined;

        return meaning.isCompound ? refuse("taken apart", "Name the part inside it.") : this.#part(meaning, key);
      },
      apply: () => refuse("called", 'Use "for_each" for a list, or a Liquid filter in flow.expr.'),
      ownKeys: () => refuse("looped over or spread", loop),
      has: () => refuse("searched", 'Use "contains" in an "if".'),
      set: () => refuse("changed", "Make a new object that holds it."),
    });

    marks.set(reference, mark);
    return reference;
  }

  /** `step` is the one that is being recorded, whose item alone may be read. */
  template(text: string, step: string | undefined): string {
    return text.replace(BRACED_MARKS, (match: string, brace: string) => {
      const { expression } = this.#within(step, match);
      return `${brace && '{{ "{" }}'}{{ ${expression} }}`;
    });
  }

  /** What a text means as an expression, with the references in it. */
  compound(text: string, step: string | undefined): Meaning {
    if (isLoneMark(text)) return this.#within(step, text);

    let itemOf: string | undefined;
    const expression = text.replace(MARKS, (mark) => {
      const part = this.#within(step, mark);
      if (part.isCompound)
        throw this.#misuse(`"${part.expression}" cannot be part of an expression. Write them as one.`);

      itemOf ??= part.itemOf;
      return part.expression;
    });

    return { expression: expression.trim(), itemOf, isCompound: true };
  }

  /** It counts as used from here on. */
  meaningOf(mark: string): Meaning {
    const [, build, index] = MARK.exec(mark) ?? [];
    const meaning = Number(build) === this.#build && this.#meanings[Number(index)];
    if (!meaning) throw this.#misuse("it uses a reference from another workflow. Pass the value as input.");

    this.#unused.delete(meaning);
    return meaning;
  }

  refuseUnused(): void {
    for (const problem of this.#unused.values()) throw problem;
  }

  #within(step: string | undefined, mark: string): Meaning {
    const meaning = this.meaningOf(mark);
    if (meaning.itemOf === undefined || meaning.itemOf === step) return meaning;

    throw this.#misuse(`the item of step "${meaning.itemOf}" is known only in that step.`);
  }

  #part(whole: Meaning, key: string): object {
    const part = { ...whole, expression: whole.expression + (/^\d+$/.test(key) ? `[${key}]` : segment(key)) };
    const advice = 'JavaScript cannot test it, since it has no value until a run. Give the step an "if".';

    this.#unused.delete(whole);
    this.#unused.set(part, this.#misuse(`${part.expression} is read, and given to no step. ${advice}`));
    return this.make(part);
  }
}
