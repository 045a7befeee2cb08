import type { Result } from "./result.ts";
import { FAULTS } from "./weather.ts";

/** The totals of any number of seeds. Of single seeds it keeps only those that failed. */
export class Summary {
  readonly failures: Result[] = [];
  readonly counts: Record<string, number> = {};
  seeds = 0;
  #cpu = 0;
  #memory = 0;

  add(result: Result) {
    this.seeds++;
    this.#cpu += result.cpu;
    this.#memory = result.memory;

    if (result.failure) this.failures.push(result);
    for (const [name, count] of Object.entries(result.counts)) this.counts[name] = (this.counts[name] ?? 0) + count;
  }

  get progress() {
    const costs = `${(this.#cpu / this.seeds).toFixed(1)} ms of CPU a seed, ${Math.round(this.#memory / 2 ** 20)} MiB`;
    return `${this.seeds} seeds, ${this.failures.length} failed, ${costs}`;
  }

  get table() {
    const all = Object.entries(this.counts).sort(([a], [b]) => a.localeCompare(b));
    const faults = all.filter(([name]) => FAULTS.includes(name));
    const covered = all.filter(([name]) => /^(kind|part) /.test(name));
    const others = all.filter((entry) => !faults.includes(entry) && !covered.includes(entry));
    const total: [string, number] = ["all faults", faults.reduce((sum, [, count]) => sum + count, 0)];

    const row = ([name, count]: [string, number]) =>
      name.padEnd(24) + String(count).padStart(10) + (count / this.seeds).toFixed(2).padStart(10);
    const groups = [others, [total, ...faults], covered].map((group) => group.map(row).join("\n"));
    return `${"in all".padStart(34)}${"a seed".padStart(10)}\n${groups.join("\n\n")}`;
  }
}
