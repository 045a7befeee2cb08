import { isProblem } from "../../commands/problem.ts";
import { openTroupe, type Troupe } from "../system/troupe.ts";
import { sayMissedProject } from "./whereabouts.ts";

/** Opens the folder only to read it. No work starts, and no definitions are loaded unless that is asked for. */
export async function read<Result>(
  work: (troupe: Troupe) => Promise<Result>,
  { dir, awaitsRuns, loadsDefinitions }: { dir?: string; awaitsRuns?: boolean; loadsDefinitions?: boolean } = {},
): Promise<Result> {
  async function attempt(keepsViewsInMemory: boolean): Promise<Result> {
    const troupe = await openTroupe({
      dir,
      drives: "none",
      skipsDefinitions: !loadsDefinitions,
      leavesNoTrace: !awaitsRuns,
      keepsViewsInMemory,
    });
    return work(troupe).finally(() => troupe.close());
  }

  // Views that cannot be written, as on a full disk, should not keep people from looking at their runs.
  return attempt(false).catch((error: unknown) => {
    if (isProblem(error, "storage")) return attempt(true);
    if (isProblem(error, "not_found")) sayMissedProject(dir);
    throw error;
  });
}
