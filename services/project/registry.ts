import { Problem } from "../../commands/problem.ts";
import { didYouMean, suggest } from "../../commands/suggestion.ts";
import { linesOf } from "./flaws.ts";

/** Definitions of one kind, by name. A broken one keeps its name, so that only those who use it are stopped. */
export class Registry<Definition> {
  readonly #noun: string;
  readonly #hint: (name: string) => string;
  readonly #entries = new Map<string, { origin: string; definition: Definition | Problem }>();

  /** `hint` ends the message about a name that is not here. */
  constructor(noun: string, hint: (name: string) => string = () => "") {
    this.#noun = noun;
    this.#hint = hint;
  }

  /** The definitions that are sound. */
  get all(): Definition[] {
    return [...this.#entries.values()].flatMap(({ definition }) => (definition instanceof Problem ? [] : [definition]));
  }

  add(name: string, origin: string, definition: Definition | Problem): void {
    const earlier = this.#entries.get(name);
    if (earlier) {
      throw new Problem(
        "invalid",
        `${origin}: the ${this.#noun} "${name}" is already defined by ${earlier.origin}. Rename it.`,
      );
    }

    this.#entries.set(name, { origin, definition });
  }

  /** For one that seemed sound until all the others had been read. */
  spoil(name: string, problem: Problem): void {
    const entry = this.#entries.get(name);
    if (entry) entry.definition = problem;
  }

  get(name: string): Definition {
    const definition = this.#entries.get(name)?.definition ?? this.missing(name);
    if (definition instanceof Problem) throw definition;
    return definition;
  }

  has(name: string): boolean {
    return this.#entries.has(name);
  }

  originOf(name: string): string | undefined {
    return this.#entries.get(name)?.origin;
  }

  /** Why another definition cannot use this one, if it cannot. */
  obstacleTo(name: string): string | undefined {
    const definition = this.#entries.get(name)?.definition;
    if (definition === undefined) return this.missing(name).message;

    return definition instanceof Problem
      ? `the ${this.#noun} "${name}" is broken: ${linesOf(definition)[0]}`
      : undefined;
  }

  missing(name: string): Problem {
    const names = [...this.#entries.keys()];
    const asList = name.includes(", ") ? ` Put a list in brackets: [${name}].` : undefined;
    const advice = asList ?? didYouMean(name, names) ?? `${suggest(name, names)} ${this.#hint(name)}`;
    return new Problem("invalid", `There is no ${this.#noun} "${name}".${advice}`);
  }
}
