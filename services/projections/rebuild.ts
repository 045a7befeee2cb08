import { setImmediate } from "node:timers/promises";
import type { ViewSchema, Views } from "../../infra/views/port.ts";
import { draftOf, dropDrafts } from "./drafts.ts";
import type { TableParts } from "./tables.ts";
import { type Copy, Tracker } from "./tracker.ts";

/**
 * Fills a draft from the log, and puts it in the place of a view. Until then the view is kept up and read as
 * ever. False if the draft was dropped first, by an erasure or by a rebuild that ended sooner.
 */
export async function rebuildOnce(
  schema: ViewSchema,
  parts: TableParts,
  copyIn: (draft: ViewSchema) => Copy,
): Promise<boolean> {
  const { views, log } = parts;
  const draft = draftOf(schema);
  const copy = yielding(copyIn(draft));
  const tracker = new Tracker(parts, copy);

  await copy.prepare(log.id);

  try {
    do await tracker.catchUp();
    while (!(await views.replace(schema, draft)));
  } catch (error) {
    if (!(await isStored(draft, views))) return false;

    await views.drop(draft);
    throw error;
  }

  await dropDrafts(views, schema);
  return true;
}

/** SQLite answers at once, so a long pass would otherwise keep this process's runs from their turns. */
export function yielding(copy: Copy): Copy {
  return { ...copy, take: (from, to, page) => setImmediate().then(() => copy.take(from, to, page)) };
}

async function isStored(schema: ViewSchema, views: Views): Promise<boolean> {
  return (await views.stored()).some(({ name }) => name === schema.name);
}
