// Puts a history into the log under a root of its own.
import type { Receipt } from "../../commands/letter.ts";
import { Problem } from "../../commands/problem.ts";
import { idOf, pathOf } from "../../events/address.ts";
import type { Logged } from "../../events/commit.ts";
import type { Log } from "../../infra/log/port.ts";
import { deflated, type Sealed } from "../kernel/codec.ts";
import type { Image } from "../kernel/image.ts";
import { firstImage, fold, verified } from "../kernel/replay.ts";
import type { Readers } from "./moves.ts";

/** No host finds work in such a commit, so a copy that is only half made starts nothing. */
export function dormant({ wake: _, needs: __, owner: ___, ...commit }: Logged, root: string): Logged {
  return { ...commit, stream: root + pathOf(commit.stream) };
}

/** Each actor as the commits leave it, parents first. */
export function imagesAfter(commits: Logged[], readers: Readers): Map<string, Image> {
  const images = new Map<string, Image>();

  for (const commit of commits) {
    images.set(commit.stream, fold(readers, images.get(commit.stream) ?? firstImage(readers, commit), commit));
  }
  return new Map([...images].map(([stream, image]) => [stream, verified(image)]));
}

/** Appending the same commits again finishes a copy that was cut off. */
export async function appendAll(copies: Logged[], more: Sealed[], log: Log): Promise<Receipt> {
  const [first, ...rest] = [...copies.map(deflated), ...more];
  const receipt = await append(first as Sealed, log);

  for (const sealed of rest) await append(sealed, log);
  return receipt;
}

export function taken(root: string): Problem {
  return new Problem("refused", `"${idOf(root)}" already names another run. Choose a new id.`);
}

async function append({ commit, blobs }: Sealed, log: Log): Promise<Receipt> {
  const appended = await log.append(commit, blobs);

  if (!appended.ok) throw taken(commit.stream);
  return { stream: commit.stream, version: commit.version, position: appended.position };
}
