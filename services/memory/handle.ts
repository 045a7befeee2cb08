import { MEMORY, type MemoryRequest, MemoryScope, NewNote, Recollection } from "../../commands/memory.ts";
import { parsed } from "../../commands/validation.ts";
import type { JsonObject } from "../../events/json.ts";
import type { Memory, Recalled, Remembered } from "../../events/memory.ts";
import type { Bus } from "../../infra/bus/port.ts";
import { askKnowledge } from "../search/asking.ts";

type Filter = Pick<MemoryScope, "kind" | "metadata">;

interface RecallOptions extends Filter {
  limit?: number;
  /** Told if vectors could not be used. */
  onWarning?(warning: string): void;
}

/** Without a `subject`, it is the memory of runs that have none. Without an `agent`, it is that of all agents. */
export type MemoryOwner = Pick<MemoryScope, "agent" | "subject">;

/** A handle on one part of the memory. It holds no state of its own. */
export class MemoryHandle {
  readonly #owner: MemoryOwner;
  readonly #parts: { bus: Bus; newId(): string };

  /** @internal */
  constructor(owner: MemoryOwner, parts: { bus: Bus; newId(): string }) {
    this.#owner = parsed(MemoryScope.pick({ agent: true, subject: true }), owner, "memory");
    this.#parts = parts;
  }

  /** Gives the entry's id. One that is added with no `agent` may be recalled by any. */
  async add(text: string, options: { metadata?: JsonObject; kind?: "note" | "lesson" } = {}): Promise<string> {
    const note = { ...parsed(NewNote, { text, ...options }, "memory"), ...this.#owner };
    const { ids } = await this.#ask<Remembered>({ action: "add", note, key: this.#parts.newId() });
    return ids[0] ?? "";
  }

  /** The entries that bear on a query, whatever their age, and then the newest. None comes twice. */
  async recall(query = "", { onWarning, ...options }: RecallOptions = {}): Promise<Memory[]> {
    const asked = parsed(Recollection, { query, ...options, ...this.#owner }, "recall");
    const { memories, warning } = await this.#ask<Recalled>({ action: "recall", asked });

    if (warning) onWarning?.(warning);
    return memories;
  }

  /** Newest first. */
  async list(options: Filter & { limit?: number } = {}): Promise<Memory[]> {
    return this.#ask({ action: "list", asked: parsed(Recollection, { ...options, ...this.#owner }, "list") });
  }

  /** Gives those of the ids that were there. Repeats of the same text go too. */
  remove(ids: string | string[], { kind }: Pick<Filter, "kind"> = {}): Promise<string[]> {
    return this.#ask({ action: "remove", scope: { subject: this.#owner.subject, kind }, ids: [ids].flat() });
  }

  /** Gives how many entries there were. */
  async clear(filter: Filter = {}): Promise<number> {
    return this.#ask({ action: "clear", scope: parsed(MemoryScope, { ...filter, ...this.#owner }, "clear") });
  }

  #ask<Reply>(request: MemoryRequest): Promise<Reply> {
    return askKnowledge(this.#parts.bus, MEMORY, request);
  }
}
