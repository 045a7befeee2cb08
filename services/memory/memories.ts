import type { CommandLetter, Receipt } from "../../commands/letter.ts";
import type { MemoryScope, Recollection } from "../../commands/memory.ts";
import { actorStream, escapeName } from "../../events/address.ts";
import type { Memory, Note, Recalled, Remembered } from "../../events/memory.ts";
import { spaceOf } from "../../events/passage.ts";
import type { Log } from "../../infra/log/port.ts";
import { Erased, isErased } from "../../infra/log/port.ts";
import type { Ref, Scope, SearchIndex } from "../../infra/search/port.ts";
import { typeableId } from "../kernel/codec.ts";
import type { Scrub } from "../kernel/plain.ts";
import { pack } from "../models/vectors.ts";
import type { Settings } from "../project/settings/settings.ts";
import { embeddedText, memoryCollection, metadataLabels, passageOf, printOf } from "../search/changes.ts";
import type { Customer, Embedder } from "../search/embedder.ts";
import type { Indexer } from "../search/indexer.ts";
import { rank } from "../search/ranking.ts";

/** How many of the newest entries are recalled whatever the query. */
const SHORT_TERM = 100;
/** The same thing is often remembered more than once, so this many times the limit are fetched. */
const SPARE = 2;
const DEEPEST = 2000;
const REMOVED_AT_ONCE = 500;

interface Parts {
  settings: Settings;
  log: Log;
  indexer: Indexer;
  embedder: Embedder;
  scrub: Scrub;
  record(letter: CommandLetter): Promise<Receipt>;
}

/** All that agents and runs remember. Each entry is an actor, and the search index finds them. */
export class Memories {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Adding again with the same key adds nothing. Notes that cannot be embedded are still found by their words. */
  async add(notes: Note[], key: string, customer: Customer): Promise<Remembered> {
    const { settings, embedder, scrub, record } = this.#parts;
    const { embedding } = settings;

    const texts = notes.map((note) => scrub(embeddedText(undefined, passageOf(note))));
    const made = embedding && (await embedder.documents(embedding, texts, customer));
    const vectors = made && "vectors" in made ? made.vectors : [];

    // A call that its run had given up on can come this late.
    await this.#checkNotErased(notes[0]?.run);

    const ids = notes.map((_note, index) => typeableId(`${key} ${index}`, 12));
    await Promise.all(
      notes.map((note, index) => {
        const vector = vectors[index];
        const embedded = embedding && vector && { space: spaceOf(embedding), vectors: pack([vector]) };
        return record({
          ...letterTo(ids[index] ?? "", "memory.keep", { ...note, embedded }),
          origin: { subject: note.subject },
        });
      }),
    );

    return {
      ids,
      warning: made && "error" in made ? `A memory was kept without its vector. ${made.error.message}` : undefined,
    };
  }

  /** What bears on the query comes first. Short-term entries have up to half of the places, and any that are left. */
  async recall({ query = "", limit, ...scope }: Recollection, customer: Customer): Promise<Recalled> {
    const related = await this.related({ ...scope, query, limit }, customer);
    const latest = await this.#latest(recalledScopes(scope, Math.min(SHORT_TERM, SPARE * limit)));

    const relevant = related.memories;
    const recent = distinct([...relevant, ...latest.slice(0, SHORT_TERM)]).slice(relevant.length);
    const places = Math.max(Math.floor(limit / 2), limit - relevant.length);

    const shortTerm = recent.slice(0, places);
    return { ...related, memories: [...relevant.slice(0, limit - shortTerm.length), ...shortTerm] };
  }

  /** Only what bears on the query, best first. */
  related(recollection: Recollection, customer: Customer): Promise<Recalled> {
    return this.#parts.indexer.read((index) => this.#relatedIn(index, recollection, customer));
  }

  async #relatedIn(
    index: SearchIndex,
    { query = "", limit, ...scope }: Recollection,
    customer: Customer,
  ): Promise<Recalled> {
    const { settings, embedder } = this.#parts;
    const { embedding, similarity } = settings;

    for (let depth = SPARE * limit; ; depth *= SPARE ** 2) {
      const question = { query, scopes: recalledScopes(scope, depth), embedding, similarity };
      const { hits, warning } = await rank(question, index, embedder, customer);
      const memories = distinct(await read(index, memoryCollection(scope.subject), hits)).slice(0, limit);

      if (memories.length === limit || hits.length < depth || depth >= DEEPEST) return { memories, warning };
    }
  }

  /** Newest first. */
  list({ limit, ...scope }: Recollection): Promise<Memory[]> {
    return this.#latest([{ ...ownScope(scope), limit }]);
  }

  /** Gives the ids that were there. Their repeats go too, or the same text would be recalled in their place. */
  async remove({ subject, kind }: MemoryScope, ids: string[]): Promise<string[]> {
    const collection = memoryCollection(subject);
    const refs = [...new Set(ids)].map((source) => ({ source, index: 0 }));

    const found = await this.#parts.indexer.read((index) => read(index, collection, refs));
    const chosen = found.filter((memory) => kind === undefined || memory.kind === kind);

    for (const memory of chosen) await this.#clear({ collection, labels: { print: printOf(memory) } });
    return chosen.map(({ id }) => id);
  }

  /** Removes one entry, and none of its repeats. */
  async takeBack(id: string): Promise<void> {
    await this.#parts.record(letterTo(id, "memory.drop", {}));
  }

  /** Gives how many there were. */
  clear(scope: MemoryScope): Promise<number> {
    return this.#clear(ownScope(scope));
  }

  async #checkNotErased(run: string | undefined): Promise<void> {
    if (run !== undefined && (await isErased(this.#parts.log, escapeName(run)))) throw new Erased(escapeName(run));
  }

  async #clear(scope: Omit<Scope, "limit">): Promise<number> {
    for (let count = 0; ; ) {
      const refs = await this.#parts.indexer.read((index) => index.latest({ ...scope, limit: REMOVED_AT_ONCE }));
      if (refs.length === 0) return count;

      await Promise.all(refs.map(({ source }) => this.takeBack(source)));
      count += refs.length;
    }
  }

  async #latest(scopes: Scope[]): Promise<Memory[]> {
    const lists = await this.#parts.indexer.read((index) =>
      Promise.all(scopes.map(async (scope) => read(index, scope.collection, await index.latest(scope)))),
    );

    return lists.flat().sort((a, b) => b.at.localeCompare(a.at));
  }
}

function ownScope({ subject, agent, kind, metadata }: MemoryScope): Omit<Scope, "limit"> {
  const labels = { ...metadataLabels(metadata), ...(kind && { kind }), ...(agent !== undefined && { agent }) };
  return { collection: memoryCollection(subject), labels };
}

/** An agent has its own entries, and may recall those that belong to no agent. */
function recalledScopes(scope: MemoryScope, limit: number): Scope[] {
  const agents = scope.agent ? [scope.agent, ""] : [scope.agent];
  return agents.map((agent) => ({ ...ownScope({ ...scope, agent }), limit }));
}

async function read(index: SearchIndex, collection: string, refs: Ref[]): Promise<Memory[]> {
  return (await index.passages(collection, refs)).map(({ extra = "" }) => JSON.parse(extra));
}

function distinct(memories: Memory[]): Memory[] {
  const texts = new Set<string>();
  return memories.filter(({ text }) => !texts.has(text) && texts.add(text));
}

function letterTo(id: string, type: string, data: object): CommandLetter {
  return { type: "command", kind: "memory", stream: actorStream("memory", id), command: { type, data } };
}
