import { createHash } from "node:crypto";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import type { ToolContext } from "../../define.ts";
import { ignoring } from "../folder/failures.ts";
import { exists } from "../folder/presence.ts";
import { createFile, createFolder, flushFolder, move, OWNER_ONLY, type Permissions } from "./durable.ts";

const Change = z.object({
  path: z.string(),
  /** Null if there was no file. */
  before: z.object({ hash: z.string(), mode: z.int(), uid: z.int(), gid: z.int() }).nullable(),
  after: z.object({ hash: z.string() }),
  /** The parent folders that did not exist, innermost first. */
  newFolders: z.array(z.string()),
  output: z.record(z.string(), z.json()),
});
export type Change = z.infer<typeof Change>;

export interface FileVersion extends Permissions {
  bytes: Uint8Array;
}

type UndoMark = "undoing" | "undone";

export function hashOf(content: Uint8Array | string): string {
  return createHash("sha256").update(content).digest("hex");
}

/** It holds the records of all of one run's calls. */
export function journalFolder(project: string, run: string): string {
  return join(project, ".troupe", "writes", hashOf(run));
}

/**
 * One call's record, in the project's .troupe/writes/<hash of run>/<hash of key>/:
 *
 *   change.json   what changes, and the call's output
 *   before        the prior content, if there was any
 *   after         the new content, for as long as it has not been moved into place
 *   undoing       an undo found the file as the call left it, and may have gone on to change it
 *   undone        that undo has finished
 *
 * The one rename that makes the change also removes `after`, so no crash leaves doubt whether it was made.
 */
export class JournalEntry {
  readonly staged: string;
  readonly #id: string;
  readonly #journal: string;
  readonly #folder: string;
  readonly #drafts: string;

  constructor(project: string, { run, key }: Pick<ToolContext, "run" | "key">) {
    this.#id = hashOf(key);
    this.#journal = dirname(journalFolder(project, run));
    this.#folder = join(journalFolder(project, run), this.#id);
    this.#drafts = `${this.#folder}.drafts`;
    this.staged = join(this.#folder, "after");
  }

  async read(): Promise<Change | undefined> {
    const json = await readFile(join(this.#folder, "change.json"), "utf8").catch(ignoring("ENOENT"));
    return json === undefined ? undefined : Change.parse(JSON.parse(json));
  }

  /** The entry appears whole or not at all. If another attempt got there first, returns that one's change. */
  async record(change: Change, before: FileVersion | undefined, after: Uint8Array): Promise<Change> {
    await createFolder(this.#drafts, OWNER_ONLY);
    await writeFile(join(this.#journal, ".gitignore"), "*\n");

    const draft = await mkdtemp(`${this.#drafts}/`);
    if (before) await createFile(join(draft, "before"), before.bytes);
    await createFile(join(draft, "after"), after, before);
    await createFile(join(draft, "change.json"), JSON.stringify(change));
    await flushFolder(draft);

    await move(draft, this.#folder).catch(ignoring("ENOTEMPTY", "EEXIST"));
    return (await this.read()) ?? change;
  }

  /** Records that the change has been made, where the rename itself did not. */
  async markMade(): Promise<void> {
    await rm(this.staged, { force: true });
    await flushFolder(dirname(this.staged));
  }

  async priorContent(): Promise<Uint8Array | undefined> {
    return readFile(join(this.#folder, "before")).catch(ignoring("ENOENT"));
  }

  async mark(mark: UndoMark): Promise<void> {
    await writeFile(join(this.#folder, mark), "");
    await flushFolder(this.#folder);
  }

  isMarked(mark: UndoMark): Promise<boolean> {
    return exists(join(this.#folder, mark));
  }

  /** A name for a temporary file that is the same in every attempt, so that one can clear up after another. */
  spareBeside(file: string): string {
    return join(dirname(file), `.troupe-${this.#id.slice(0, 16)}.tmp`);
  }

  async removeDrafts(): Promise<void> {
    await rm(this.#drafts, { recursive: true, force: true });
  }
}
