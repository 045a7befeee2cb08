import { z } from "zod";
import { Problem } from "../../commands/problem.ts";
import { suggest } from "../../commands/suggestion.ts";
import { actorStream, addresseeOf, idOf } from "../../events/address.ts";
import { ACTORS } from "../projections/actors.ts";
import { DOCUMENTS } from "../projections/documents.ts";
import type { Projector } from "../projections/projector.ts";
import { READINGS } from "../projections/readings.ts";

export const DocumentStatus = z.object({
  source: z.string(),
  status: z.enum(["indexed", "skipped", "failed"]),
  reason: z.string().nullable(),
  passages: z.int(),
});
export type DocumentStatus = z.infer<typeof DocumentStatus>;

/** `run` is the agent or workflow that was given the passage, and `root` the run that it is part of. */
export interface DocumentUse {
  root: string;
  run: string;
  at: string;
}

export const BaseSummary = z.object({
  name: z.string(),
  isSettled: z.boolean().describe("If not, it has an ingest under way, or one that was interrupted."),
});
export type BaseSummary = z.infer<typeof BaseSummary>;

export function baseStream(base: string): string {
  return actorStream("knowledge", base);
}

/** Answers questions about knowledge bases from the views. */
export class Bases {
  readonly #views: Projector;
  /** A base is never unmade. */
  readonly #known = new Set<string>();

  constructor(projector: Projector) {
    this.#views = projector;
  }

  /** By name. */
  async list(): Promise<BaseSummary[]> {
    await this.#views.catchUp();

    const rows = await this.#views.select(ACTORS, { where: { kind: "knowledge" }, orderBy: "id" });
    return rows.map(({ id, state }) => ({ name: addresseeOf(id), isSettled: state === "idle" }));
  }

  async ensure(base: string): Promise<void> {
    if (this.#known.has(base)) return;

    for (const { name } of await this.list()) this.#known.add(name);
    if (this.#known.has(base)) return;

    const advice = suggest(base, this.#known) || ` Make it with: troupe kb add ${base} PATH`;
    throw new Problem("not_found", `There is no knowledge base "${base}".${advice}`);
  }

  async documents(base: string): Promise<DocumentStatus[]> {
    await Promise.all([this.ensure(base), this.#views.catchUp()]);

    const rows = await this.#views.select(DOCUMENTS, { where: { base }, orderBy: "source" });
    return rows.flatMap(({ source, status, reason, passages }) =>
      status === "removed" ? [] : { source, status, reason, passages },
    );
  }

  /** Newest first. A document that has been removed since may be asked about too. */
  async uses(base: string, given: string): Promise<DocumentUse[]> {
    await Promise.all([this.ensure(base), this.#views.catchUp()]);

    const spellings = [...new Set([given, given.normalize("NFC"), given.normalize("NFD")])];
    const found = await Promise.all(
      spellings.map((source) => this.#views.select(DOCUMENTS, { where: { base, source } })),
    );
    const { source } = found.flat()[0] ?? {};

    if (source === undefined) {
      const sources = (await this.documents(base)).map((document) => document.source);
      throw new Problem("not_found", `${base} has no document "${given}".${suggest(given, sources)}`);
    }

    const rows = await this.#views.select(READINGS, { where: { base, source }, orderBy: "read_at", descending: true });
    return rows.map(({ root, run, read_at }) => ({
      root: idOf(root),
      run: idOf(run),
      at: new Date(read_at).toISOString(),
    }));
  }
}
