import { Problem } from "../../../commands/problem.ts";
import type { Flaw } from "../../../commands/validation.ts";
import { type Located, linesOf } from "../flaws.ts";
import type { Registry } from "../registry.ts";

/** An agent or a workflow, as far as it could be read. */
export interface Written<Fields> {
  name: string;
  origin: string;
  located: Located<Fields> | Problem;
}

/** Takes definitions in so that a broken one is a warning, and stops only those that use it. */
export class Intake {
  readonly #warnings: string[];

  constructor(warnings: string[]) {
    this.#warnings = warnings;
  }

  /** Returns those that are sound, by name. */
  register<Fields, Item>(
    registry: Registry<Item>,
    written: Written<Fields>[],
    make: (name: string, located: Located<Fields>) => Item,
  ): Map<string, Located<Fields>> {
    const sound = new Map<string, Located<Fields>>();

    for (const { name, origin, located } of written) {
      const item = located instanceof Problem ? this.warn(located) : this.attempt(() => make(name, located));
      const refusal = this.attempt(() => registry.add(name, origin, item));
      if (!refusal && !(item instanceof Problem || located instanceof Problem)) sound.set(name, located);
    }

    return sound;
  }

  /** Whatever uses a broken definition of its own kind is broken too, and so on up. */
  spoilUsers<Fields>(
    registry: Registry<unknown>,
    sound: Map<string, Located<Fields>>,
    flawsOf: (fields: Fields) => Flaw[],
  ): void {
    const count = sound.size;

    for (const [name, { fields, blame }] of sound) {
      const flaws = flawsOf(fields);
      if (flaws.length === 0) continue;

      registry.spoil(name, this.warn(blame(flaws)));
      sound.delete(name);
    }

    if (sound.size < count) this.spoilUsers(registry, sound, flawsOf);
  }

  attempt<Result>(work: () => Result): Result | Problem {
    try {
      return work();
    } catch (error) {
      return this.warn(error);
    }
  }

  warn(error: unknown): Problem {
    if (!(error instanceof Problem)) throw error;

    for (const line of linesOf(error)) if (!this.#warnings.includes(line)) this.#warnings.push(line);
    return error;
  }
}
