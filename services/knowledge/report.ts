import type { KnowledgeEvent } from "../../events/knowledge.ts";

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
  removed: number;
  /** The documents that were looked at and not indexed. */
  leftOut: { source: string; status: "skipped" | "failed"; reason: string }[];
  /** The files, folders and sites that could not be gone through at all. */
  errors: string[];
  warnings: string[];
  /** Dollars, for embeddings whose price is known. */
  cost: number;
}

export class Tally {
  readonly report: IngestReport = {
    indexed: 0,
    unchanged: 0,
    removed: 0,
    leftOut: [],
    errors: [],
    warnings: [],
    cost: 0,
  };
  #listed = 0;
  #begun = 0;
  #done = 0;

  get progress(): Omit<IngestProgress, "lacks"> {
    return { done: this.#done, total: Math.max(this.#listed, this.#begun, this.#done) };
  }

  add({ type, data }: KnowledgeEvent): void {
    const { report } = this;

    switch (type) {
      case "knowledge.root.listed":
        report.unchanged += data.unchanged ?? 0;
        this.#expect(data.due.length);
        return;
      case "knowledge.uploads.begun":
        this.#expect(data.count);
        return;
      case "knowledge.embedding.begun":
        this.#expect(data.sources.length);
        return;
      case "knowledge.document.begun":
        this.#begun++;
        return;

      case "knowledge.document.ended": {
        const { source, status, reason = "", cost = 0 } = data;
        this.#done++;
        report.cost += cost;

        if (status === "indexed" || status === "unchanged") report[status]++;
        else if (status !== "gone") report.leftOut.push({ source, status, reason });
        return;
      }

      case "document.removed":
        report.removed++;
        return;
      case "knowledge.root.failed":
        report.errors.push(data.error.message);
        return;
      case "knowledge.batch.ended":
      case "knowledge.synced":
        if (data.warning) report.warnings.push(data.warning);
    }
  }

  #expect(count: number): void {
    this.#listed = this.progress.total + count;
  }
}
