import { rootOf } from "../../events/address.ts";
import type { Logged, Position } from "../../events/commit.ts";
import { isTombstone } from "../../infra/log/port.ts";
import type { Effort, ViewSchema, Views } from "../../infra/views/port.ts";
import type { Decoder } from "../kernel/codec.ts";
import { dropDrafts } from "./drafts.ts";
import { Batch, type Projection } from "./projection.ts";
import { readUnlessErased } from "./tombstones.ts";
import type { Copy, TrackerParts } from "./tracker.ts";

/** Runs may be waiting for a write, so its purge is bounded. Whoever erased the tree makes one that is not. */
const BRIEF: Effort = { patience: 1000, mostBytes: 64 * 2 ** 20 };

export interface TableParts extends TrackerParts {
  views: Views;
  decoder: Decoder;
}

/** A projection's tables as a copy of the log. They are stored as `place`, which is its own or a draft. */
export function tablesOf(projection: Projection, parts: TableParts, place: ViewSchema = projection): Copy {
  const { views } = parts;
  let written: { to: Position; batch: Batch } | undefined;

  async function fold(page: Logged[], batch: Batch): Promise<void> {
    for (const stored of page) {
      if (isTombstone(stored)) {
        batch.erase(rootOf(stored.stream));
        continue;
      }

      const commit = parts.decoder.isCurrent(stored) ? stored : await readUnlessErased(stored, parts);
      if (!commit) continue;

      for (const each of projection.folds) {
        const folding = each(commit, batch);
        if (folding) await folding;
      }
    }
  }

  return {
    name: "the views",
    prepare: (logId) => views.prepare(place, `${logId} ${projection.version}`),
    reset: () => views.reset(place),
    checkpoint: () => views.checkpoint(place),
    remakes: () => views.remakes ?? 0,

    async take(from, to, page) {
      const batch = new Batch(views, projection, place, written?.to === from ? written.batch : undefined);
      written = undefined;
      await fold(page, batch);

      // A draft whose rebuild was killed would never meet the tombstone.
      const erases = place === projection && page.some(isTombstone);
      if (erases) await dropDrafts(views, projection);

      const { puts, removals } = batch.changes;
      if (await views.write(place, from, to, puts, removals)) written = { to, batch };
      if (erases) await views.purge(BRIEF);
      return written !== undefined;
    },
  };
}
