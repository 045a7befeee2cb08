import { escapeName } from "../../events/address.ts";
import { MARK } from "../migration/marks.ts";
import { ACTORS } from "./actors.ts";
import { onlyFor } from "./projection.ts";

/**
 * An entry of memory is a tree of its own, so the log takes it even after the run that wrote it was erased. Such a run
 * has no row. The entry is then given a mark that names the run, by which upkeep finds it.
 */
export const foldLateMemories = onlyFor(
  ({ type }) => type === "memory.added",
  async ({ stream, version, events, at }, rows) => {
    const run = events[0]?.data.run;
    if (typeof run !== "string" || (await rows.get(ACTORS, escapeName(run))) || (await rows.get(ACTORS, run))) return;

    const idle = { wake: null, owner: null, needs: null };
    rows.put(ACTORS, { id: `${stream}/late`, root: stream, kind: MARK, version, state: run, updated_at: at, ...idle });
  },
);
