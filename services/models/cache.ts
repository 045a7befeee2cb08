import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { ModelRequest } from "../../commands/model.ts";
import { canonical } from "../../events/json.ts";
import { Reply } from "../../events/model.ts";
import type { Clock } from "../../infra/clock/port.ts";
import { digest } from "../kernel/codec.ts";
import { type Scrub, scrubbedJson } from "../kernel/plain.ts";
import { dataFolderOf, makeDataFolder } from "../project/folder/data-folder.ts";

const MOST_KEPT = 10_000;
const PRUNE_EVERY = 500;

const Kept = z.object({ at: z.number(), reply: Reply });

export function replyFolder(dir: string): string {
  return join(dataFolderOf(dir), "replies");
}

/** Whole replies by their request, as files in the folder. It only saves money, so no fault in it stops a call. */
export class ReplyCache {
  readonly #dir: string;
  readonly #lifetime: number;
  readonly #clock: Clock;
  readonly #scrub: Scrub;
  #written = 0;

  constructor(dir: string, lifetime: number, { clock, scrub }: { clock: Clock; scrub: Scrub }) {
    this.#dir = dir;
    this.#lifetime = lifetime;
    this.#clock = clock;
    this.#scrub = scrub;
  }

  get(request: ModelRequest): Reply | undefined {
    try {
      const { at, reply } = Kept.parse(JSON.parse(readFileSync(this.#fileOf(request), "utf8")));
      if (this.#clock.now() - at >= this.#lifetime) return undefined;

      return { ...reply, usage: { input: 0, output: 0 }, cost: 0, isCached: true };
    } catch {
      return undefined;
    }
  }

  put(request: ModelRequest, reply: Reply): void {
    if (reply.stop !== "complete") return;

    try {
      mkdirSync(join(makeDataFolder(this.#dir), "replies"), { recursive: true });
      if (this.#written++ % PRUNE_EVERY === 0) this.#prune();
      writeFileSync(this.#fileOf(request), scrubbedJson({ at: this.#clock.now(), reply }, this.#scrub));
    } catch {
      // The folder may be read-only, or the disk full.
    }
  }

  get #folder(): string {
    return replyFolder(this.#dir);
  }

  #fileOf(request: ModelRequest): string {
    return join(this.#folder, `${digest(canonical(request), 43)}.json`);
  }

  #prune(): void {
    const files = readdirSync(this.#folder).map((name) => join(this.#folder, name));
    if (files.length <= MOST_KEPT) return;

    const dated = files.map((file) => ({ file, at: statSync(file).mtimeMs })).sort((a, b) => b.at - a.at);
    for (const { file } of dated.slice(MOST_KEPT)) rmSync(file, { force: true });
  }
}
