import type { z } from "zod";
import type { Command } from "../../commands/command.ts";
import { type baseCommands, FETCH_RESULTS, SEARCH, Search, type SearchResult } from "../../commands/knowledge.ts";
import type { Receipt } from "../../commands/letter.ts";
import type { SendOptions } from "../../commands/reply.ts";
import { parsed } from "../../commands/validation.ts";
import type { KnowledgeEvent } from "../../events/knowledge.ts";
import type { Bus } from "../../infra/bus/port.ts";
import type { Log } from "../../infra/log/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import type { Project } from "../project/project.ts";
import type { Lookout } from "../runs/lookout.ts";
import type { Runs } from "../runs/runs.ts";
import { askKnowledge } from "../search/asking.ts";
import type { Indexer } from "../search/indexer.ts";
import { type Bases, baseStream, type DocumentStatus, type DocumentUse } from "./bases.ts";
import { sourceName } from "./intake.ts";
import { type IngestProgress, type IngestReport, Tally } from "./report.ts";
import type { Answer } from "./searcher.ts";

const RESULTS_AT_ONCE = 25;
/** A host that leaves writes nothing to the log, so what the base lacks is asked this often. */
const LOOK_EVERY = 1000;

type Ingest = z.input<(typeof baseCommands)["knowledge.ingest"]>;

/** Aborting ends the waiting, and never the ingest. */
export type SyncOptions = SendOptions & Pick<Ingest, "maxCost"> & { onProgress?(progress: IngestProgress): void };
export type AddOptions = SyncOptions & Pick<Ingest, "labels" | "crawl">;

export interface SearchOptions extends Omit<z.input<typeof Search>, "query"> {
  signal?: AbortSignal;
  /** Told if vectors could not be used. */
  onWarning?(warning: string): void;
}

/** A path, an address, or a document itself. */
export type Addition = string | NonNullable<Ingest["documents"]>[number];

export interface BaseParts {
  project: Project;
  bus: Bus;
  log: Log;
  decoder: Decoder;
  lookout: Lookout;
  runs: Runs;
  bases: Bases;
  indexer: Indexer;
  share: { kinds: ReadonlySet<string> };
  send(command: Command, options?: SendOptions): Promise<Receipt>;
}

/** A handle on a knowledge base. It holds no state of its own. */
export class KnowledgeBase {
  readonly name: string;
  readonly #parts: BaseParts;

  /** @internal */
  constructor(name: string, parts: BaseParts) {
    this.name = name.normalize();
    this.#parts = parts;
  }

  /** Makes the base if need be, and resolves once all is indexed, skipped or failed. */
  add(additions: Addition | Addition[], { labels, crawl, ...options }: AddOptions = {}): Promise<IngestReport> {
    const all = [additions].flat();
    const sources = all.filter((each) => typeof each === "string");
    const documents = all.filter((each) => typeof each !== "string");

    return this.#carryOut("knowledge.ingest", { sources, documents, labels, crawl, maxCost: options.maxCost }, options);
  }

  /** Redoes what has changed, drops what has gone, and finishes whatever was interrupted. */
  sync(options: SyncOptions = {}): Promise<IngestReport> {
    return this.#carryOut("knowledge.sync", { maxCost: options.maxCost }, options);
  }

  /** Takes out a file, a folder, a site or a document that was added, with all that came of it. */
  remove(sources: string | string[], options: SyncOptions = {}): Promise<IngestReport> {
    return this.#carryOut("knowledge.remove", { sources: [sources].flat() }, options);
  }

  status(): Promise<DocumentStatus[]> {
    return this.#parts.bases.documents(this.name);
  }

  /** The runs that were given a passage of a document, newest first. */
  async usedBy(source: string): Promise<DocumentUse[]> {
    const { bases, project } = this.#parts;
    return bases.uses(this.name, source).catch(() => bases.uses(this.name, sourceName(source, project.dir)));
  }

  /** Best first. Passages are fetched only as fast as they are asked for, and leaving the loop ends that. */
  async *search(query: string, { signal, onWarning, ...options }: SearchOptions = {}): AsyncGenerator<SearchResult> {
    const { bus } = this.#parts;
    const base = this.name;
    const search = parsed(Search, { query, ...options }, "search");

    const { results, rest, warning } = await askKnowledge<Answer>(
      bus,
      SEARCH,
      { base, search, first: RESULTS_AT_ONCE },
      signal,
    );
    if (warning) onWarning?.(warning);

    for (let page = results; ; ) {
      for (const result of page) {
        signal?.throwIfAborted();
        yield result;
      }
      if (rest.length === 0) return;

      page = await askKnowledge(bus, FETCH_RESULTS, { base, hits: rest.splice(0, RESULTS_AT_ONCE) }, signal);
    }
  }

  /** Otherwise the first search would pay for it. In a cluster, the hosts keep up by themselves. */
  async #indexed(report: IngestReport): Promise<IngestReport> {
    const { share, indexer } = this.#parts;

    if (share.kinds.has("knowledge")) await indexer.current();
    return report;
  }

  /** Only the base's own stream is read, since its documents' hold all their text. */
  async #carryOut(type: string, data: object, options: SyncOptions): Promise<IngestReport> {
    const { log, decoder, lookout, runs, send } = this.#parts;
    const stream = baseStream(this.name);
    const tally = new Tally();
    const { watch, end } = lookout.watch(stream, { everyCommit: true, signal: options.signal });

    try {
      for (let seen = (await send({ type, to: this.name, data }, options)).version - 1; ; ) {
        const page = await log.read(stream, seen);

        for (const commit of page) {
          for (const event of (await decoder.read(commit)).events) tally.add(event as KnowledgeEvent);
          if (commit.state === "idle") return await this.#indexed(tally.report);
          seen = commit.version;
        }

        options.onProgress?.({ ...tally.progress, lacks: page.length > 0 ? [] : await runs.lacking(stream) });
        if (page.length === 0) await watch.next(LOOK_EVERY);
      }
    } finally {
      end();
    }
  }
}
