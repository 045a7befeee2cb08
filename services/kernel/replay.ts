import { Problem } from "../../commands/problem.ts";
import { idOf } from "../../events/address.ts";
import { type Logged, versionBefore } from "../../events/commit.ts";
import { messageOf } from "../../events/failure.ts";
import { Erased, isTombstone, type Log } from "../../infra/log/port.ts";
import type { Host } from "./host.ts";
import { blankImage, type Image, withChanges, withCommit, withEvent, withWanted } from "./image.ts";
import { entriesIn, entryOf } from "./ledger.ts";
import { printOf, typeOf } from "./wanted.ts";

type Source = Pick<Host, "log" | "decoder" | "actors">;

/** Folds whatever a stream holds beyond an image. It gives the same image back if there was nothing, and rejects at a tombstone. */
export async function replay(source: Source, stream: string, known?: Image): Promise<Image | undefined> {
  let image = known;

  for (;;) {
    const page = await source.log.read(stream, image?.version ?? 0);
    if (page.length === 0) break;

    for (const commit of page) {
      if (isTombstone(commit)) throw new Erased(stream);
      image = fold(source, image ?? firstImage(source, commit), await source.decoder.inflate(commit));
    }
  }

  return image && image !== known ? verified(image) : image;
}

export async function* commitsOf(log: Log, stream: string, after = 0): AsyncGenerator<Logged> {
  for (
    let page = await log.read(stream, after);
    page.length > 0;
    page = await log.read(stream, page.at(-1)?.version ?? 0)
  ) {
    yield* page;
  }
}

export async function hasTaken(log: Log, stream: string, commandId: string): Promise<boolean> {
  for await (const { causes } of commitsOf(log, stream)) if (causes.some(({ id }) => id === commandId)) return true;
  return false;
}

export function firstImage({ actors }: Pick<Source, "actors">, { kind, stream, origin }: Logged): Image {
  const actor = actors.get(kind);
  if (!actor) throw new Problem("invalid", `"${idOf(stream)}" is a ${kind}, and no loaded plugin defines that kind.`);
  return blankImage(actor, stream, origin);
}

export function fold({ decoder }: Pick<Source, "decoder">, before: Image, commit: Logged): Image {
  const changed = withChanges(before, commit.changes, versionBefore(commit), commit.at);

  let image = withCommit(changed, commit, commit.position);
  if (image.atOdds.length > 0) image = { ...image, defect: undefined, atOdds: [] };

  for (const event of commit.events) {
    if (image.defect && !event.type.startsWith("actor.")) continue;

    try {
      image = withEvent(image, decoder.decode(commit.kind, event), commit.at);
    } catch (error) {
      image = { ...image, defect: `its history no longer replays: ${messageOf(error)}` };
    }
  }

  return image;
}

export function verified(image: Image): Image {
  if (image.defect) return image;

  try {
    const listed = withWanted(image);
    const atOdds = keysAtOdds(listed);
    return { ...listed, atOdds, defect: atOdds[0] && disagreementOn(listed, atOdds[0]) };
  } catch (error) {
    return { ...image, defect: `its effects can no longer be listed: ${messageOf(error)}` };
  }
}

/** Reconciling in silence would turn a renamed key into a second payment. */
function keysAtOdds(image: Image): string[] {
  const open = Object.values(image.ledger).flatMap(entriesIn);
  const keys = [...open.map(({ key }) => key), ...image.wanted.effects.entries().map(([key]) => key)];

  return [...new Set(keys.filter((key) => disagreementOn(image, key)))];
}

export function disagreementOn({ ledger, wanted }: Image, key: string): string | undefined {
  const [entry, effect] = [entryOf(ledger, key), wanted.effects.get(key)];

  if (!entry) return effect && `the code wants "${key}", which the log does not have open`;
  if (entry.type === "report") return undefined;
  if (!effect) return `the log has "${key}" open, but the code no longer wants it`;

  const isSame = typeOf(effect) === entry.type && printOf(effect) === entry.print;
  return isSame ? undefined : `the code wants other work for "${key}" than the log has open`;
}
