import type { KnowledgeEvent, Listed } from "../../events/knowledge.ts";

/** How far an ingest has come. A crawl finds its pages as it goes, so `total` may grow. */
export interface IngestProgress {
  done: number;
  total: number;
  /** What to give `troupe host --actors`, if it is waiting for a host. */
  lacks: string[];
}

/** What an ingest did, from the command that asked for it until the base had nothing left to do. */
export interface IngestReport {
  indexed: number;
  unchanged: number;
  /** Those that were indexed already, and have been given vectors. */
  embedded: number;
  removed: number;
  /** The documents that were looked at and not indexed. */
  leftOut: { source: string; status: "skipped" | "failed"; reason: string }[];
  /** The files, folders and sites that could not be gone through at all. */
  errors: string[];
  warnings: string[];
  /** Dollars, for embeddings whose price is known. */
  cost: number;
}

type Ending = Extract<KnowledgeEvent, { type: "knowledge.document.ended" }>["data"];

/** A root may be gone through twice, after a crash or for two requests. Each document still counts once. */
export class Tally {
  readonly #endings = new Map<string, Ending>();
  /** By root: how many had ended, and how many others its last listing found unchanged. */
  readonly #ended = new Map<string | undefined, Set<string>>();
  readonly #unchanged = new Map<string, number>();
  readonly #rest = { embedded: 0, removed: 0, cost: 0 };
  readonly #errors = new Set<string>();
  readonly #warnings = new Set<string>();
  #listed = 0;
  #begun = 0;
  #done = 0;

  get progress(): Omit<IngestProgress, "lacks"> {
    return { done: this.#done, total: Math.max(this.#listed, this.#begun, this.#done) };
  }

  get report(): IngestReport {
    const endings = [...this.#endings.values()];
    const count = (status: Ending["status"]): number => endings.filter((each) => each.status === status).length;

    return {
      indexed: count("indexed"),
      unchanged: [...this.#unchanged.values()].reduce((sum, each) => sum + each, count("unchanged")),
      ...this.#rest,
      leftOut: endings.flatMap(({ source, status, reason = "" }) =>
        status === "skipped" || status === "failed" ? { source, status, reason } : [],
      ),
      errors: [...this.#errors],
      warnings: [...this.#warnings],
    };
  }

  add({ type, data }: KnowledgeEvent): void {
    if ("warning" in data && data.warning) this.#warnings.add(data.warning);

    if (type === "knowledge.listed") for (const root of data.roots) this.#list(root);
    if (type === "knowledge.uploads.started") this.#expect(data.count);
    if (type === "knowledge.embedding.started") this.#expect(data.sources.length);
    if (type === "knowledge.document.started") this.#begun++;
    if (type === "knowledge.document.withdrawn") this.#done++;
    if (type === "knowledge.document.ended") this.#end(data);
    if (type === "document.removed") this.#rest.removed++;
    if (type === "knowledge.root.failed") this.#errors.add(data.error.message);
  }

  #list({ name, due, unchanged }: Listed): void {
    const ended = this.#ended.get(name) ?? new Set();
    const counted = ended.size - due.filter(({ source }) => ended.has(source)).length;

    this.#unchanged.set(name, Math.max(0, unchanged - counted));
    this.#expect(due.length);
  }

  #end(ending: Ending): void {
    const { source, root, status, space, cost = 0 } = ending;
    this.#done++;
    this.#rest.cost += cost;

    if (ending.isForVectors) {
      if (space) this.#rest.embedded++;
      return;
    }

    if (status !== "unchanged" || !this.#endings.has(source))
      this.#endings.set(source, { ...ending, links: undefined });
    this.#ended.set(root, (this.#ended.get(root) ?? new Set()).add(source));
  }

  #expect(count: number): void {
    this.#listed = this.progress.total + count;
  }
}
