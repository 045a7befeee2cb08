import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import type { ToolContext } from "../../define.ts";
import { ignoring } from "../folder/failures.ts";
import { entryAt } from "../folder/presence.ts";
import type { Workplace } from "../sandbox/workplace.ts";
import { createFolder, OWNER_ONLY, replaceByWayOf } from "../writing/durable.ts";
import { hashOf } from "../writing/journal.ts";

/** A call's context, with the environment for the programs that it starts. */
export interface Conditions extends ToolContext {
  readonly env: NodeJS.ProcessEnv;
  readonly workplace: Workplace;
}

/** It holds the state of all of one run's loops. */
export function loopsFolder(project: string, run: string): string {
  return join(project, ".troupe", "loops", hashOf(run));
}

/**
 * One loop's state, in the project's .troupe/loops/<hash of run>/<hash of loop>/:
 *
 *   worktree.json             its claim to a branch and a folder, and whether they are ready
 *   snapshot.json             the protected files, as they were at the start
 *   check-<hash of key>.json  how far one round's check has come
 *   displaced/round-N/        whatever had to make way for the snapshot
 */
export class Loop {
  readonly project: string;
  readonly run: string;
  /** "" for a root agent, else a path such as "/fix". */
  readonly name: string;
  readonly folder: string;

  constructor(project: string, run: string, name: string) {
    this.project = project;
    this.run = run;
    this.name = name;
    this.folder = join(loopsFolder(project, run), hashOf(name));
  }

  async read<Schema extends z.ZodType>(record: string, schema: Schema): Promise<z.output<Schema> | undefined> {
    const json = await readFile(join(this.folder, `${record}.json`), "utf8").catch(ignoring("ENOENT"));
    return json === undefined ? undefined : schema.parse(JSON.parse(json));
  }

  /** The record appears whole or not at all. */
  async write(record: string, value: object): Promise<void> {
    const file = join(this.folder, `${record}.json`);

    await createUntracked(join(this.project, ".troupe", "loops"));
    await createFolder(this.folder, OWNER_ONLY);
    await replaceByWayOf(`${file}.tmp`, file, JSON.stringify(value));
  }
}

/** Creates a folder that the user's repository does not see. */
export async function createUntracked(folder: string): Promise<void> {
  const ignore = join(folder, ".gitignore");

  await createFolder(folder, OWNER_ONLY);
  if (!(await entryAt(ignore))?.size) await writeFile(ignore, "*\n");
}
