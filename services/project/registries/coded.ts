import { Problem } from "../../../commands/problem.ts";
import type { Workflow } from "../builder/flow.ts";
import type { Definition } from "../plugins/plugins.ts";

type Of<Kind> = Extract<Definition, { defines: Kind }>;

/** The definitions that were made in code, each once however often it is exported or passed to a workflow. */
export class Coded {
  readonly #origins = new Map<Definition, string>();
  readonly #byName = new Map<string, Definition>();

  has(definition: Definition): boolean {
    return this.#origins.has(definition);
  }

  add(definition: Definition, origin: string): void {
    this.#origins.set(definition, origin);
    if (!this.#byName.has(keyOf(definition))) this.#byName.set(keyOf(definition), definition);
  }

  of<Kind extends Definition["defines"]>(kind: Kind): [definition: Of<Kind>, origin: string][] {
    return [...this.#origins].filter((entry): entry is [Of<Kind>, string] => entry[0].defines === kind);
  }

  /** Defines what was passed to workflows, and what was passed to those. A name that is taken is left to `clashIn`. */
  adoptPassed(define: (definition: Definition, origin: string) => void): void {
    for (const [definition, origin] of this.#origins) {
      if (definition.defines !== "workflow") continue;
      for (const passed of definition.passed) if (!this.#byName.has(keyOf(passed))) define(passed, origin);
    }
  }

  /** A step keeps only a name, so the workflow would run another definition than the one that it was given. */
  clashIn({ name, passed }: Workflow, origin: string): Problem | undefined {
    const loser = passed.find((definition) => this.#byName.get(keyOf(definition)) !== definition);
    if (!loser) return undefined;

    const winner = this.#byName.get(keyOf(loser));
    const cause = winner ? `is already defined by ${this.#origins.get(winner)}. Rename it` : "could not be defined";
    return new Problem("invalid", `${origin}: workflow "${name}": its ${loser.defines} "${loser.name}" ${cause}.`);
  }
}

function keyOf(definition: Definition): string {
  return `${definition.defines} ${definition.defines === "actor" ? definition.kind : definition.name}`;
}
