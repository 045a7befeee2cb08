// A view is made again in a draft beside it, which takes its place in one transaction. Nobody reads a draft.
import { randomBytes } from "node:crypto";
import type { ViewSchema, Views } from "../../infra/views/port.ts";

/** No view's own name holds it. */
const MARK = "~";

/** Each rebuild has a draft of its own, so that none goes on with the rows of another's code. */
export function draftOf({ name, tables }: ViewSchema): ViewSchema {
  const suffix = MARK + randomBytes(4).toString("hex");
  return {
    name: name + suffix,
    tables: tables.map((table) => ({ ...table, name: table.name + suffix })),
    gatherings: [],
  };
}

export function isDraft({ name }: ViewSchema): boolean {
  return name.includes(MARK);
}

/** Those of one view, or of all. A rebuild that is still at work on one starts again. */
export async function dropDrafts(views: Views, of?: ViewSchema): Promise<void> {
  for (const stored of await views.stored()) {
    if (of ? stored.name.startsWith(of.name + MARK) : isDraft(stored)) await views.drop(stored);
  }
}
