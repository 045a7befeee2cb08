import type { Metric } from "../project/plugins/extensions.ts";
import { printable } from "../text/terminal.ts";

const MOST_SERIES = 500;
const LONGEST_LABEL = 120;

/** Not a name that a tool, agent or model can have. */
const OTHER = "(other)";

/** Their values come from Troupe's own short lists. */
const CLOSED = new Set(["status"]);

/** Keeps the combinations of labels few, whatever names turn up. Those that come too late are counted together. */
export class Series {
  readonly #scrub: (text: string) => string;
  /** By metric, and then by the labels as they were given. */
  readonly #known = new Map<string, Map<string, Metric["labels"]>>();

  constructor(scrub: (text: string) => string) {
    this.#scrub = scrub;
  }

  bounded({ name, value, labels }: Metric): Metric {
    const known = this.#known.get(name) ?? new Map<string, Metric["labels"]>();
    const key = Object.values(labels).join("\0");

    if (!known.has(key) && known.size < MOST_SERIES) {
      const shown = relabelled(labels, (text) => printable(this.#scrub(text)).slice(0, LONGEST_LABEL));
      this.#known.set(name, known.set(key, shown));
    }
    return { name, value, labels: known.get(key) ?? relabelled(labels, () => OTHER) };
  }
}

function relabelled(labels: Metric["labels"], change: (text: string) => string): Metric["labels"] {
  const entries = Object.entries(labels).map(([label, text]) => [label, CLOSED.has(label) ? text : change(text)]);
  return Object.freeze(Object.fromEntries(entries));
}
